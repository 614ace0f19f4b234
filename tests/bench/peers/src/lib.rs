//! What both peers share of the workloads in `../engine_bench.cc`, whose sizes these repeat.
//! Each peer has a program of its own, as madsim replaces the C library's clock for a whole process.

use std::future::Future;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub const TIMER_NODES: u64 = 10;
pub const TASKS_PER_NODE: u64 = 100;
pub const SLEEPS: u64 = 1_000;
pub const ECHO_SERVERS: usize = 5;
pub const ECHO_CLIENTS: usize = 20;
pub const ECHO_TRIPS: u64 = 10_000;
pub const CHURN_SERVERS: usize = 4;
pub const CHURN_SEEDS: u64 = 2_000;
pub const TRIPS_BEFORE_CRASH: u64 = 50;
pub const TRIPS_AFTER_CRASH: u64 = 10;
pub const PORT: u16 = 7;
pub const LATENCY: Range<Duration> = Duration::from_millis(1)..Duration::from_millis(10);

const MESSAGE_SIZE: usize = 128;

/// Sleeps or round trips so far. One thread writes it, so it needs no locked instruction.
static DONE: AtomicU64 = AtomicU64::new(0);

pub fn done() -> u64 {
    DONE.load(Relaxed)
}

fn count() {
    DONE.store(done() + 1, Relaxed);
}

pub trait Stream: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Stream for T {}

/// Draws from SplitMix64, as Hotfire does. It is cheaper than either peer's own generator.
pub async fn sleep_often<F: Future>(mut state: u64, sleep: impl Fn(Duration) -> F) {
    for _ in 0..SLEEPS {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        let micros = 1_000 + (bits ^ (bits >> 31)) % 99_001;
        sleep(Duration::from_micros(micros)).await;
        count();
    }
}

pub async fn echo(mut stream: impl Stream) -> std::io::Result<()> {
    let mut message = [0; MESSAGE_SIZE];
    loop {
        stream.read_exact(&mut message).await?;
        stream.write_all(&message).await?;
        stream.flush().await?;
    }
}

/// Makes round trips over each stream in turn, and checks every answer.
pub async fn round_trips(streams: &mut [impl Stream], trips: u64) {
    let mut answer = [0; MESSAGE_SIZE];
    for (trip, index) in (0..trips).zip((0..streams.len()).cycle()) {
        let stream = &mut streams[index];
        let message = [trip as u8; MESSAGE_SIZE];
        stream.write_all(&message).await.unwrap();
        stream.flush().await.unwrap();
        stream.read_exact(&mut answer).await.unwrap();
        assert_eq!(answer, message);
        count();
    }
}

/// `crash` has the first server crashed and restarted.
pub async fn churn_client<S: Stream, F: Future<Output = S>>(
    connect: impl Fn(usize) -> F,
    crash: impl FnOnce(),
) {
    let mut streams = Vec::with_capacity(CHURN_SERVERS);
    for server in 0..CHURN_SERVERS {
        streams.push(connect(server).await);
    }
    round_trips(&mut streams, TRIPS_BEFORE_CRASH).await;
    crash();
    assert!(streams[0].read_u8().await.is_err());
    streams[0] = connect(0).await;
    round_trips(&mut streams, TRIPS_AFTER_CRASH).await;
}

fn cpu_seconds() -> f64 {
    // SAFETY: a zeroed `rusage` is valid, and `getrusage` only writes into it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_SELF, &mut usage), 0);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

/// Runs the workload that the first argument names, checks that it did all of its work, and
/// prints its sleeps, round trips or worlds per CPU second.
pub fn measure(timers: impl Fn(), echo: impl Fn(), churn: impl Fn(u64)) {
    let start = cpu_seconds();
    let (units, steps_per_unit) = match std::env::args().nth(1).as_deref() {
        Some("timers") => {
            timers();
            (TIMER_NODES * TASKS_PER_NODE * SLEEPS, 1)
        }
        Some("echo") => {
            echo();
            (ECHO_CLIENTS as u64 * ECHO_TRIPS, 1)
        }
        Some("churn") => {
            (1..=CHURN_SEEDS).for_each(churn);
            (CHURN_SEEDS, TRIPS_BEFORE_CRASH + TRIPS_AFTER_CRASH)
        }
        _ => {
            eprintln!("name a workload: timers, echo or churn");
            std::process::exit(2);
        }
    };
    let seconds = cpu_seconds() - start;
    assert_eq!(done(), units * steps_per_unit);
    println!("{:.0}", units as f64 / seconds);
}
