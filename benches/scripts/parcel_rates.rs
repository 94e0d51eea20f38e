//! The Rust twin of tests/programs/scripts/parcel_rates.py.

use std::error::Error;
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Local = 1,
    National = 2,
    Overseas = 5,
}

impl Zone {
    fn name(self) -> &'static str {
        match self {
            Zone::Local => "local",
            Zone::National => "national",
            Zone::Overseas => "overseas",
        }
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "local" => Ok(Zone::Local),
            "national" => Ok(Zone::National),
            "overseas" => Ok(Zone::Overseas),
            _ => Err(format!("unknown zone {text}")),
        }
    }
}

enum Refused {
    TooHeavy(u32),
    OutOfRange(Zone),
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Refused::TooHeavy(excess) => write!(f, "{excess} g too heavy"),
            Refused::OutOfRange(zone) => write!(f, "does not go {}", zone.name()),
        }
    }
}

struct Parcel {
    label: String,
    grams: u32,
    sides: [u32; 3],
    zone: Zone,
}

impl Parcel {
    fn parse(text: &str) -> Result<Self, Box<dyn Error>> {
        let fields: Vec<&str> = text.split_whitespace().collect();
        let [label, grams, size, zone] = fields[..] else {
            return Err("an order has four fields".into());
        };
        let sides: Vec<u32> = size.split('x').map(str::parse).collect::<Result<_, _>>()?;
        let sides = sides.try_into().map_err(|_| "a parcel has three sides")?;
        Ok(Parcel { label: label.to_string(), grams: grams.parse()?, sides, zone: zone.parse()? })
    }

    fn billed_kilos(&self) -> u32 {
        let volume: u32 = self.sides.iter().product();
        self.grams.div_ceil(1000).max(volume.div_ceil(5000))
    }
}

trait Carrier {
    fn name(&self) -> &'static str;

    fn base_price(&self, parcel: &Parcel) -> Result<u32, Refused>;

    fn max_grams(&self) -> u32 {
        30_000
    }

    fn quote(&self, parcel: &Parcel, quotes_given: &mut u32) -> Result<u32, Refused> {
        if parcel.grams > self.max_grams() {
            return Err(Refused::TooHeavy(parcel.grams - self.max_grams()));
        }
        *quotes_given += 1;
        Ok(self.base_price(parcel)?.next_multiple_of(5))
    }
}

struct Post;

impl Carrier for Post {
    fn name(&self) -> &'static str {
        "post"
    }

    fn base_price(&self, parcel: &Parcel) -> Result<u32, Refused> {
        const BANDS: [u32; 4] = [250, 1000, 2000, 10_000];
        const PRICES: [u32; 4] = [189, 342, 517, 1096];
        Ok(PRICES[BANDS.partition_point(|&band| band < parcel.grams)] * parcel.zone as u32)
    }

    fn max_grams(&self) -> u32 {
        10_000
    }
}

struct Van {
    per_kilo: u32,
}

impl Carrier for Van {
    fn name(&self) -> &'static str {
        "van"
    }

    fn base_price(&self, parcel: &Parcel) -> Result<u32, Refused> {
        Ok(450 + self.per_kilo * parcel.billed_kilos() * parcel.zone as u32)
    }
}

struct Bicycle;

impl Carrier for Bicycle {
    fn name(&self) -> &'static str {
        "bicycle"
    }

    fn base_price(&self, parcel: &Parcel) -> Result<u32, Refused> {
        if parcel.zone != Zone::Local {
            return Err(Refused::OutOfRange(parcel.zone));
        }
        Ok(Van { per_kilo: 12 }.base_price(parcel)? - 150)
    }

    fn max_grams(&self) -> u32 {
        5000
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let carriers: [&dyn Carrier; 3] = [&Post, &Van { per_kilo: 63 }, &Bicycle];
    let orders = [
        "novel 420 22x15x4 local",
        "pillow 900 60x40x25 national",
        "anvil 34000 30x15x20 local",
        "teapot 2300 25x25x20 overseas",
    ];
    let mut quotes_given = 0;
    for order in orders {
        let parcel = Parcel::parse(order)?;
        let zone = parcel.zone.name().to_uppercase();
        println!("{} (Zone.{zone}, billed as {} kg)", parcel.label, parcel.billed_kilos());
        let mut offers = Vec::new();
        for carrier in carriers {
            match carrier.quote(&parcel, &mut quotes_given) {
                Ok(cents) => {
                    println!("  {:<8} {:6.2}", carrier.name(), f64::from(cents) / 100.0);
                    offers.push((cents, carrier.name()));
                }
                Err(reason) => println!("  {:<8} {reason}", carrier.name()),
            }
        }
        println!("  best: {}", offers.iter().min().map_or("collect in person", |&(_, name)| name));
    }
    println!("{quotes_given} parcels priced");
    Ok(())
}
