//! Following a pipe, with a state on disk that keeps up with the answers.
//!
//! The main thread may wait on the pipe for ever, so a second one saves in a silence and after a
//! signal. A lock around the follower keeps both from saving in the middle of a frame.

use super::run::Run;
use crate::commands::filters::Follower;
use crate::console;
use anyhow::Result;
use gsp_io::Stream;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// While frames keep coming, the state is saved as often as takes this share of the time.
const SAVING_SHARE: f64 = 0.05;
/// After this silence it is saved at any cost. With a [`TICK`], that leaves half of a second to write.
const SILENCE: Duration = Duration::from_millis(400);
/// How often the second thread looks.
const TICK: Duration = Duration::from_millis(100);
/// An answer that takes longer to write has a reader that is stuck, and must not hold up a signal.
const STALL: Duration = Duration::from_secs(2);
/// Shells report a signal as this plus its number.
const SIGNAL_STATUS: i32 = 128;

pub type Save<'a> = &'a (dyn Fn(&Follower) -> Result<()> + Sync);

/// Answers each frame as it comes.
pub fn follow(stream: Stream, run: &mut Run, follower: &mut Follower, save: Save) -> Result<()> {
    let signal = Arc::new(AtomicUsize::new(0));
    for number in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
    }
    let keeper = Mutex::new(Keeper {
        follower,
        save,
        signal,
        is_unsaved: false,
        is_answering: false,
        last_frame: Instant::now(),
        next_save: None,
    });
    let (running, end) = mpsc::channel::<()>();
    let outcome = std::thread::scope(|scope| {
        scope.spawn(|| watch(&keeper, end));
        let _running = running;
        answer_all(stream, run, &keeper)
    });
    // Even after an error: the frames that were answered will not come again.
    let mut keeper = lock(&keeper);
    keeper.save()?;
    keeper.obey_signal()?;
    outcome
}

fn answer_all(mut stream: Stream, run: &mut Run, keeper: &Mutex<Keeper>) -> Result<()> {
    while let Some(frame) = stream.next() {
        let mut held = lock(keeper);
        // A state of the newest frames would have the mended run skip all the others.
        held.is_unsaved &= !stream.runs_backwards();
        let frame = frame?;
        held.next_save.get_or_insert_with(|| Instant::now() + SILENCE);
        // A frame that fails half way is never saved.
        held.is_unsaved = false;
        run.take(frame, held.follower)?;
        held.is_unsaved = true;
        held.is_answering = true;
        held.last_frame = Instant::now();
        drop(held);

        run.answer_at_once()?;
        let mut held = lock(keeper);
        held.is_answering = false;
        held.tend()?;
    }
    Ok(())
}

/// Tends the state until the other `end` is dropped.
fn watch(keeper: &Mutex<Keeper>, end: Receiver<()>) {
    while end.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        if let Err(error) = lock(keeper).tend() {
            // The main thread cannot be called away from the pipe.
            console::say("error", format_args!("{error:#}"));
            std::process::exit(1);
        }
    }
}

fn lock<'a, 'b>(keeper: &'a Mutex<Keeper<'b>>) -> MutexGuard<'a, Keeper<'b>> {
    keeper.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Keeper<'a> {
    follower: &'a mut Follower,
    save: Save<'a>,
    /// The number of the signal that has come, or zero.
    signal: Arc<AtomicUsize>,
    is_unsaved: bool,
    /// Whether the last frame's answer is still being written.
    is_answering: bool,
    last_frame: Instant,
    /// The first is a while after the first frame, so that a pipe that is refused at once leaves none.
    next_save: Option<Instant>,
}

impl Keeper<'_> {
    fn tend(&mut self) -> Result<()> {
        let silence = self.last_frame.elapsed();
        if self.is_answering && silence < STALL {
            return Ok(());
        }
        if silence >= SILENCE || self.next_save.is_some_and(|due| Instant::now() >= due) {
            self.save()?;
        }
        self.obey_signal()
    }

    fn save(&mut self) -> Result<()> {
        if self.is_unsaved {
            let start = Instant::now();
            (self.save)(self.follower)?;
            self.is_unsaved = false;
            self.next_save = Some(start + start.elapsed().div_f64(SAVING_SHARE));
        }
        Ok(())
    }

    /// Saves and ends the process by the signal itself, so that a shell's loop stops too.
    fn obey_signal(&mut self) -> Result<()> {
        let number = self.signal.load(Ordering::Relaxed) as i32;
        if number == 0 {
            return Ok(());
        }
        self.save()?;
        signal_hook::low_level::emulate_default_handler(number)?;
        std::process::exit(SIGNAL_STATUS + number)
    }
}
