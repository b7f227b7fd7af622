//! What has been computed for each shape.

use super::Shape;
use crate::Error;
use foldhash::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub(super) struct Memo<T>(Mutex<HashMap<Shape, Arc<T>>>);

impl<T> Memo<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// The lock is not held meanwhile: `compute` uses threads, and one that waits takes up other jobs.
    pub fn get_or(
        &self,
        shape: Shape,
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known().get(&shape) {
            return Ok(value.clone());
        }
        let value = Arc::new(compute()?);
        Ok(known().entry(shape).or_insert(value).clone())
    }
}
