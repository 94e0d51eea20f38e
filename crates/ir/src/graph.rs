//! Who calls whom, and which functions are recursive together (Tarjan's strongly connected components).

use std::collections::BTreeSet;

use crate::{Function, FunctionId, Stmt};

#[derive(Debug)]
pub struct CallGraph {
    callees: Vec<Vec<FunctionId>>,
    /// Callees come before their callers.
    pub groups: Vec<Vec<FunctionId>>,
    group_of: Vec<usize>,
}

impl CallGraph {
    pub fn new(functions: &[Function]) -> Self {
        let callees = functions.iter().map(|function| {
            let mut called = BTreeSet::new();
            function.walk(&mut |stmt| {
                if let Stmt::Call { callee, .. } = stmt {
                    called.insert(*callee);
                }
            });
            called.into_iter().collect()
        });
        let mut graph =
            Self { callees: callees.collect(), groups: Vec::new(), group_of: vec![usize::MAX; functions.len()] };
        graph.find_groups();
        graph
    }

    pub fn callees(&self, function: FunctionId) -> &[FunctionId] {
        &self.callees[function.index()]
    }

    pub fn group_index(&self, function: FunctionId) -> usize {
        self.group_of[function.index()]
    }

    pub fn group(&self, function: FunctionId) -> &[FunctionId] {
        &self.groups[self.group_index(function)]
    }

    pub fn is_recursive(&self, function: FunctionId) -> bool {
        self.group(function).len() > 1 || self.callees(function).contains(&function)
    }

    /// The roots and everything that they call, directly or not.
    pub fn reachable(&self, roots: impl IntoIterator<Item = FunctionId>) -> BTreeSet<FunctionId> {
        let mut seen = BTreeSet::new();
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(function) = pending.pop() {
            if seen.insert(function) {
                pending.extend(self.callees(function));
            }
        }
        seen
    }

    /// Iterative, because a chain of calls can be as long as the file.
    fn find_groups(&mut self) {
        const UNSEEN: usize = usize::MAX;
        let count = self.callees.len();
        let (mut order, mut lowest) = (vec![UNSEEN; count], vec![0; count]);
        let (mut open, mut seen) = (Vec::new(), 0);
        for root in 0..count {
            let mut path = if order[root] == UNSEEN { vec![(root, 0)] } else { Vec::new() };
            while let Some((node, edge)) = path.pop() {
                if edge == 0 {
                    (order[node], lowest[node]) = (seen, seen);
                    seen += 1;
                    open.push(FunctionId(node as u32));
                }
                if let Some(callee) = self.callees[node].get(edge).map(|callee| callee.index()) {
                    path.push((node, edge + 1));
                    if order[callee] == UNSEEN {
                        path.push((callee, 0));
                    } else if self.group_of[callee] == usize::MAX {
                        lowest[node] = lowest[node].min(order[callee]);
                    }
                    continue;
                }
                if let Some(&(caller, _)) = path.last() {
                    lowest[caller] = lowest[caller].min(lowest[node]);
                }
                if lowest[node] == order[node] {
                    let start = open.iter().rposition(|id| id.index() == node).expect("a visited node is open");
                    let group = open.split_off(start);
                    group.iter().for_each(|id| self.group_of[id.index()] = self.groups.len());
                    self.groups.push(group);
                }
            }
        }
    }
}
