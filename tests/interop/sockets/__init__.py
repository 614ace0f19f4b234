"""A raw client of the remoting protocol, and the benchmarks that run beside Apache's servers."""
