// The applications on the client nodes. They use the client as any program would, and tell the
// recorder what they see.
#pragma once

#include "hotfire/broker/client/producer.h"
#include "hotfire/broker/client/push_consumer.h"
#include "hotfire/scenarios/cluster/recorder.h"

namespace hotfire::scenarios {

// It must outlive the world.
class Workloads {
 public:
  // The servers have booted by then. Messages that were due earlier go out at once.
  static constexpr Duration kFirstSend = std::chrono::milliseconds(100);

  Workloads(const Plan& plan, Recorder& recorder, std::vector<sim::Address> nameservers);

  // Each runs until its host is stopping.
  sim::Task<> RunProducer(sim::Host& host, NodeId node);
  sim::Task<> RunConsumer(sim::Host& host, NodeId node);

  // Once the faults have healed. Probes go on until each is acknowledged, or until EndProbes.
  void ExpectProbes();
  void EndProbes() { probing_ = false; }

 private:
  struct Sender {
    sim::Host& host;
    NodeId node;
    const ProducerPlan& group;
    broker::Client client;
    broker::Producer producer;
    sim::TaskGroup sends;
  };

  sim::Task<> Produce(Sender& sender);
  sim::Task<> Send(Sender& sender);
  sim::Task<> Probe(Sender& sender, size_t index);
  sim::Task<> Consume(sim::Host& host, NodeId node, const broker::QueueName& queue,
                      const broker::Record& message);

  const Plan& plan_;
  Recorder& recorder_;
  model::History& history_;
  std::vector<sim::Address> nameservers_;
  std::string letters_;  // Each body is a stretch of these.
  bool probing_ = true;
};

}  // namespace hotfire::scenarios
