//! `on_madsim WORKLOAD`

use std::net::{IpAddr, SocketAddr};

use madsim::net::{TcpListener, TcpStream};
use madsim::runtime::{Handle, NodeHandle, Runtime};
use madsim::task::JoinHandle;
use madsim::time::sleep;
use peers::*;

fn runtime(seed: u64) -> Runtime {
    let mut config = madsim::Config::default();
    config.net.send_latency = LATENCY;
    Runtime::with_seed_and_config(seed, config)
}

fn ip(node: usize) -> IpAddr {
    [10, 0, 0, node as u8 + 1].into()
}

fn add_server(runtime: &Runtime, index: usize) -> NodeHandle {
    let serve = move || async move {
        let address = SocketAddr::new(ip(index), PORT);
        let listener = TcpListener::bind(address).await.unwrap();
        loop {
            let (stream, _) = listener.accept().await.unwrap();
            madsim::task::spawn(echo(stream));
        }
    };
    runtime.create_node().ip(ip(index)).init(serve).build()
}

/// madsim connects at once, and so can come before the server listens.
async fn connect(server: usize) -> TcpStream {
    loop {
        match TcpStream::connect(SocketAddr::new(ip(server), PORT)).await {
            Ok(stream) => return stream,
            Err(_) => sleep(LATENCY.start).await,
        }
    }
}

fn join(runtime: &Runtime, tasks: Vec<JoinHandle<()>>) {
    runtime.block_on(async {
        for task in tasks {
            task.await.unwrap();
        }
    });
}

fn run_timers() {
    let runtime = runtime(1);
    let mut tasks = Vec::new();
    for _ in 0..TIMER_NODES {
        let node = runtime.create_node().build();
        for _ in 0..TASKS_PER_NODE {
            tasks.push(node.spawn(sleep_often(tasks.len() as u64, sleep)));
        }
    }
    join(&runtime, tasks);
}

fn run_echo() {
    let runtime = runtime(1);
    for index in 0..ECHO_SERVERS {
        add_server(&runtime, index);
    }
    let clients = (0..ECHO_CLIENTS).map(|index| {
        let node = runtime.create_node().ip(ip(ECHO_SERVERS + index)).build();
        node.spawn(async move {
            round_trips(&mut [connect(index % ECHO_SERVERS).await], ECHO_TRIPS).await;
        })
    });
    join(&runtime, clients.collect());
}

fn run_churn(seed: u64) {
    let runtime = runtime(seed);
    let servers: [_; CHURN_SERVERS] = std::array::from_fn(|index| add_server(&runtime, index).id());
    let victim = servers[0];
    let crash = move || {
        let handle = Handle::current();
        handle.kill(victim);
        handle.restart(victim);
    };
    let node = runtime.create_node().ip(ip(CHURN_SERVERS)).build();
    join(&runtime, vec![node.spawn(churn_client(connect, crash))]);
    // A runtime that is dropped with live nodes leaks them, which costs more than this does.
    runtime.block_on(async move {
        let handle = Handle::current();
        for node in servers.into_iter().chain([node.id()]) {
            handle.kill(node);
        }
        sleep(LATENCY.end).await;
    });
}

fn main() {
    measure(run_timers, run_echo, run_churn);
}
