// Turns the frames between outside clients and a simulated cluster into an observed history.
//
//   Observer observer(plan, cluster);
//   auto connection = observer.Connect(broker);
//   connection->OnFrame(sim::Direction::kToServer, bytes, /*dropped=*/false);
//   model::observed::History history = std::move(observer).Finish();
//
// Steps and their effects need no call: Finish reads them from the cluster's recorder.
#pragma once

#include <memory>
#include <string_view>

#include "hotfire/model/observed/history.h"
#include "hotfire/scenarios/cluster/cluster.h"

namespace hotfire::scenarios {

class Observer {
 public:
  // One client's connection to one server. Destroy it when the connection closes.
  class Connection {
   public:
    virtual ~Connection() = default;

    // Takes one whole frame, its length included, as its sender sends it and before its receiver
    // has it. The bytes may be anything. A dropped frame never reaches its receiver.
    virtual void OnFrame(sim::Direction direction, std::string_view bytes, bool dropped) = 0;
  };

  // Both must outlive the observer.
  Observer(const Plan& plan, Cluster& cluster);
  ~Observer();

  // The result may outlive the observer, but must get no frame after Finish.
  std::unique_ptr<Connection> Connect(NodeId server);

  // The world is about to run ahead of the clients' clocks by this much.
  void NoteAdvance(Duration by);
  // An operator is about to move the group's offsets, or to have its messages delivered again, in
  // a way that no connection shows. An empty name stands for every group.
  void NoteReset(std::string_view group);

  // Its times count from `origin`.
  model::observed::History Finish(Duration origin = Duration(0)) &&;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hotfire::scenarios
