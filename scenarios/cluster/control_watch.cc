#include "hotfire/scenarios/cluster/control_watch.h"

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/protocol/codes.h"

namespace hotfire::scenarios {

using broker::Frame;
namespace request = broker::request;

ControlWatch::Exchange ControlWatch::OnRequestSent(const SeenFrame& frame, std::string_view bytes) {
  Exchange exchange{frame.code()};
  if (frame.code() == request::kRegisterMember) {
    group().identities.try_emplace(frame.Parse<broker::RegisterMemberHeader>().value().id,
                                   model::SyncSet::Identity{broker_, recorder_.now()});
  } else if (frame.code() == request::kRoleChanged) {
    NoteMaster(exchange, frame, bytes);
  }
  return exchange;
}

void ControlWatch::OnReplySent(Exchange& exchange, const SeenFrame& frame, std::string_view bytes) {
  if (exchange.request < request::kAlterSyncSet || exchange.request > request::kReplicaInfo ||
      (frame.code() != broker::response::kSuccess &&
       frame.code() != broker::response::kMasterStillExists)) {
    return;
  }
  government_.leader = controller_;
  if (exchange.request != request::kAlterSyncSet) return NoteMaster(exchange, frame, bytes);
  NoteSet(exchange, frame.Parse<broker::AlterReply>().value().set_epoch, bytes);
}

void ControlWatch::OnReplyRead(const Exchange& exchange) {
  const auto learn = [&](model::Decree& decree) {
    decree.learned = std::min(decree.learned, recorder_.now());
  };
  if (exchange.election) learn(history_.elections[*exchange.election]);
  if (exchange.sync_set) learn(history_.sync_sets[*exchange.sync_set]);
}

void ControlWatch::NoteMaster(Exchange& exchange, const SeenFrame& frame, std::string_view bytes) {
  const auto master = frame.Parse<broker::MasterHeader>().value();
  Government::Group& known = group();
  if (master.epoch < known.epoch) return;
  // Word of an election can come later than word that its master has gone, and is still acted on.
  if (master.id != 0) known.epoch = master.epoch;
  // A master that restarts in time gets a new epoch, but it is no failover.
  if (master.id != 0 && std::exchange(known.master_id, master.id) != master.id) {
    const model::SyncSet::Identity elected = known.identities.at(master.id);
    // The latest set may be that of an unclean election which no frame has named.
    const auto has_it = [&](std::optional<size_t> set) {
      return !set || std::ranges::count(history_.sync_sets[*set].members, elected) > 0;
    };
    const bool was_in_sync = has_it(known.sync_set) && has_it(known.masters_set);
    known.election = history_.elections.size();
    history_.elections.push_back(
        {{shard_, master.epoch, recorder_.now()}, elected.node, was_in_sync});
    model::Shard& shard = history_.shards[shard_];
    known.masters_set.reset();
    shard.reigning = &shard.On(elected.node) - shard.replicas.data();
  }
  if (master.id != 0 && history_.elections[*known.election].node == broker_) {
    exchange.election = known.election;
  }
  NoteSet(exchange, master.set_epoch, bytes);
}

void ControlWatch::NoteSet(Exchange& exchange, int32_t epoch, std::string_view bytes) {
  Government::Group& known = group();
  if (epoch > (known.sync_set ? history_.sync_sets[*known.sync_set].epoch : 0)) {
    model::SyncSet set{{shard_, epoch, recorder_.now()}};
    Frame whole = Frame::Decode(bytes).value();
    const broker::SyncSet said = broker::DecodeSyncSet(whole.ReadBody()).value();
    for (const int64_t id : said.members) set.members.push_back(known.identities.at(id));
    known.sync_set = history_.sync_sets.size();
    if (std::ranges::count(said.members, known.master_id) > 0) known.masters_set = known.sync_set;
    history_.sync_sets.push_back(std::move(set));
  }
  if (known.sync_set && history_.sync_sets[*known.sync_set].epoch == epoch &&
      history_.shards[shard_].master().node == broker_) {
    exchange.sync_set = known.sync_set;
  }
}

}  // namespace hotfire::scenarios
