//! `on_turmoil WORKLOAD TICK_MILLISECONDS`

use std::cell::Cell;
use std::net::{IpAddr, Ipv4Addr};
use std::rc::Rc;
use std::time::Duration;

use peers::*;
use tokio::task::spawn_local;
use tokio::time::sleep;
use turmoil::net::{TcpListener, TcpStream};
use turmoil::Sim;

fn simulation(seed: u64, tick: Duration) -> Sim<'static> {
    turmoil::Builder::new()
        .rng_seed(seed)
        .tick_duration(tick)
        .simulation_duration(Duration::MAX)
        .min_message_latency(LATENCY.start)
        .max_message_latency(LATENCY.end)
        .build()
}

fn ip(node: usize) -> IpAddr {
    [10, 0, 0, node as u8 + 1].into()
}

async fn serve() -> turmoil::Result {
    let listener = TcpListener::bind((Ipv4Addr::UNSPECIFIED, PORT)).await?;
    loop {
        let (stream, _) = listener.accept().await?;
        spawn_local(echo(stream));
    }
}

/// Under a long tick a client can come before the server listens.
async fn connect(server: usize) -> TcpStream {
    loop {
        match TcpStream::connect((ip(server), PORT)).await {
            Ok(stream) => return stream,
            Err(_) => sleep(LATENCY.start).await,
        }
    }
}

fn run_timers(tick: Duration) {
    let mut sim = simulation(1, tick);
    for node in 0..TIMER_NODES {
        sim.client(ip(node as usize), async move {
            let tasks: Vec<_> = (0..TASKS_PER_NODE)
                .map(|task| spawn_local(sleep_often(node * TASKS_PER_NODE + task, sleep)))
                .collect();
            for task in tasks {
                task.await?;
            }
            Ok(())
        });
    }
    sim.run().unwrap();
}

fn run_echo(tick: Duration) {
    let mut sim = simulation(1, tick);
    for index in 0..ECHO_SERVERS {
        sim.host(ip(index), serve);
    }
    for index in 0..ECHO_CLIENTS {
        sim.client(ip(ECHO_SERVERS + index), async move {
            round_trips(&mut [connect(index % ECHO_SERVERS).await], ECHO_TRIPS).await;
            Ok(())
        });
    }
    sim.run().unwrap();
}

fn run_churn(seed: u64, tick: Duration) {
    let mut sim = simulation(seed, tick);
    for index in 0..CHURN_SERVERS {
        sim.host(ip(index), serve);
    }
    let crash_wanted = Rc::new(Cell::new(false));
    let wish = crash_wanted.clone();
    sim.client(ip(CHURN_SERVERS), async move {
        churn_client(connect, || wish.set(true)).await;
        Ok(())
    });
    while !sim.step().unwrap() {
        if crash_wanted.take() {
            sim.crash(ip(0));
            sim.bounce(ip(0));
        }
    }
}

fn main() {
    let millis = std::env::args().nth(2).and_then(|text| text.parse().ok());
    let tick = Duration::from_millis(millis.expect("a tick in milliseconds"));
    measure(
        || run_timers(tick),
        || run_echo(tick),
        |seed| run_churn(seed, tick),
    );
}
