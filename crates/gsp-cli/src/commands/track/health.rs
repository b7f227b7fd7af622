//! The faults that a run has told of, in notes and in `--health`.

use crate::console;
use gsp_io::Names;
use gsp_robust::{Fault, FaultKind, Tracked};

/// The faults that get a note each.
const MOST_NOTES: usize = 10;

pub struct Faults<'a> {
    names: &'a Names,
    /// Those that last, by ascending node.
    lasting: Vec<Fault>,
    count: usize,
}

impl<'a> Faults<'a> {
    /// Takes up the faults of a `resumed` tracker.
    pub fn new(names: &'a Names, resumed: Option<&Tracked>) -> Self {
        let lasting = resumed.map(|tracked| tracked.faults.clone()).unwrap_or_default();
        let mut faults = Self { names, lasting: Vec::new(), count: 0 };
        lasting.iter().for_each(|fault| faults.note(fault));
        Self { lasting, ..faults }
    }

    /// The faults that have been found or have ended in this frame.
    pub fn news(&mut self, tracked: &Tracked) -> Vec<Fault> {
        let mut news = Vec::new();
        for fault in &tracked.faults {
            let is_known = self.lasting.binary_search_by_key(&fault.node, |it| it.node).is_ok();
            if !is_known {
                self.note(fault);
            }
            if !is_known || fault.to.is_some() {
                news.push(fault.clone());
            }
        }
        self.lasting = tracked.faults.iter().filter(|fault| fault.to.is_none()).cloned().collect();
        news
    }

    fn note(&mut self, fault: &Fault) {
        self.count += 1;
        if self.count > MOST_NOTES {
            return;
        }
        let seems = match fault.kind {
            FaultKind::Drift => "to drift".into(),
            kind => kind.to_string(),
        };
        console::note(format!(
            "the sensor {} seems {seems} since {}; its neighbours stand in until it agrees with them again",
            self.names.name(fault.node),
            fault.from.label
        ));
    }

    /// Says how many had no note, and returns those that last.
    pub fn finish(self) -> Vec<Fault> {
        if self.count > MOST_NOTES {
            console::note(format!(
                "{} faults were found in all; --health FILE lists them",
                self.count
            ));
        }
        self.lasting
    }
}
