//! The Rust twin of tests/programs/scripts/newsletter_layout.py.

#[derive(Clone, Copy)]
enum Align {
    Left,
    Centre,
    Right,
}

impl Align {
    fn pad(self, line: &str, width: usize) -> String {
        match self {
            Align::Left => format!("{line:<width$}"),
            Align::Centre => format!("{line:^width$}"),
            Align::Right => format!("{line:>width$}"),
        }
    }
}

#[derive(Clone)]
enum Block {
    Text(String, Align),
    Headline(String),
    Stack(Vec<Block>),
    Numbered(Vec<Block>),
    Columns(Vec<Block>),
}

impl Block {
    fn text(text: &str, align: Align) -> Self {
        Block::Text(text.to_string(), align)
    }

    fn headline(text: &str) -> Self {
        let words: Vec<String> = text.split_whitespace().map(capitalize).collect();
        Block::Headline(words.join(" "))
    }

    fn numbered(paragraphs: &[&str]) -> Self {
        Block::Numbered(paragraphs.iter().map(|text| Block::text(text, Align::Left)).collect())
    }

    fn children_mut(&mut self) -> &mut Vec<Block> {
        match self {
            Block::Stack(children) | Block::Numbered(children) | Block::Columns(children) => children,
            Block::Text(..) | Block::Headline(_) => panic!("text has no children"),
        }
    }

    fn words(&self) -> usize {
        match self {
            Block::Text(text, _) | Block::Headline(text) => text.split_whitespace().count(),
            Block::Stack(children) | Block::Numbered(children) | Block::Columns(children) => {
                children.iter().map(Block::words).sum()
            }
        }
    }

    /// Lays the block out `width` wide, with the pattern `rule` repeated under each headline.
    fn lines(&self, width: usize, rule: &str) -> Vec<String> {
        match self {
            Block::Text(text, align) => wrap(text, width, *align),
            Block::Headline(text) => {
                let mut lines = wrap(text, width, Align::Centre);
                lines.push(rule.chars().cycle().take(width).collect());
                lines
            }
            Block::Stack(children) => children.iter().flat_map(|child| child.lines(width, rule)).collect(),
            Block::Numbered(children) => numbered_lines(children, width, rule),
            Block::Columns(children) => column_lines(children, width, rule),
        }
    }

    fn render(&self, width: usize, rule: &str) -> String {
        let lines = self.lines(width, rule);
        let trimmed: Vec<&str> = lines.iter().map(|line| line.trim_end()).collect();
        trimmed.join("\n")
    }
}

fn capitalize(word: &str) -> String {
    let mut letters = word.chars();
    match letters.next() {
        Some(first) => format!("{}{}", first.to_uppercase(), letters.as_str().to_lowercase()),
        None => String::new(),
    }
}

fn wrap(text: &str, width: usize, align: Align) -> Vec<String> {
    let mut lines = Vec::new();
    let mut words = text.split_whitespace();
    let mut line = words.next().unwrap_or_default().to_string();
    for word in words {
        if line.len() + word.len() >= width {
            lines.push(align.pad(&line, width));
            line.clear();
        } else {
            line.push(' ');
        }
        line.push_str(word);
    }
    lines.push(align.pad(&line, width));
    lines
}

fn numbered_lines(children: &[Block], width: usize, rule: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, child) in (1..).zip(children) {
        for (row, line) in child.lines(width - 3, rule).iter().enumerate() {
            lines.push(if row == 0 { format!("{number}. {line}") } else { format!("   {line}") });
        }
    }
    lines
}

fn column_lines(children: &[Block], width: usize, rule: &str) -> Vec<String> {
    let each = (width + 3) / children.len() - 3;
    let blank = " ".repeat(each);
    let columns: Vec<Vec<String>> = children.iter().map(|child| child.lines(each, rule)).collect();
    let height = columns.iter().map(Vec::len).max().unwrap_or(0);
    (0..height)
        .map(|row| {
            let parts: Vec<&str> = columns.iter().map(|column| column.get(row).unwrap_or(&blank).as_str()).collect();
            parts.join(" | ")
        })
        .collect()
}

fn main() {
    let jobs = Block::numbered(&["Sand and varnish the oars.", "Return the trailer key.", "Pay subscriptions by May."]);
    let report = "The spring regatta was rowed in thick fog, and both crews still claim to have won it.";
    let mut page = Block::Stack(vec![
        Block::headline("news from the boathouse"),
        Block::Columns(vec![Block::text(report, Align::Left), jobs]),
        Block::text("The Secretary", Align::Right),
    ]);
    println!("{}", page.render(60, "=-"));
    let mut leaflet = page.clone();
    leaflet.children_mut().insert(2, Block::text("* free to members *", Align::Centre));
    let columns = &mut page.children_mut()[1];
    let jobs = &mut columns.children_mut()[1];
    jobs.children_mut().clear();
    println!("{}", leaflet.render(39, "~"));
    println!("the leaflet has {} words; the page is down to {}", leaflet.words(), page.words());
}
