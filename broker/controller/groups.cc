#include "hotfire/broker/controller/groups.h"

#include "hotfire/broker/raft/messages.h"

namespace hotfire::broker {

MasterHeader ReplicaGroup::header() const {
  return {master, master == 0 ? std::string_view() : members.at(master).address, epoch, set.epoch};
}

void AppendGroup(sim::Buffer& out, std::string_view name, const ReplicaGroup& group) {
  raft::AppendText(out, name);
  raft::AppendText(out, group.cluster);
  AppendInteger<int64_t>(out, group.master);
  AppendInteger<int32_t>(out, group.epoch);
  AppendInteger<int32_t>(out, group.set.epoch);
  AppendInteger<uint32_t>(out, group.members.size());
  for (const auto& [id, member] : group.members) {
    AppendInteger<int64_t>(out, id);
    AppendInteger<uint8_t>(out, group.set.members.contains(id));
    raft::AppendText(out, member.address);
    raft::AppendText(out, member.check_code);
  }
}

void ApplyGroups(std::string_view commands, ByName<ReplicaGroup>& groups) {
  for (ByteReader in(commands); !in.empty();) {
    ReplicaGroup& group = groups[std::string(in.Counted<uint32_t>())];
    group = {.cluster = std::string(in.Counted<uint32_t>()),
             .master = in.Read<int64_t>(),
             .epoch = in.Read<int32_t>(),
             .set = {.epoch = in.Read<int32_t>()}};
    for (auto left = in.Read<uint32_t>(); left > 0 && in.ok(); --left) {
      const auto id = in.Read<int64_t>();
      if (in.Read<uint8_t>() != 0) group.set.members.insert(id);
      group.members[id] = {std::string(in.Counted<uint32_t>()),
                           std::string(in.Counted<uint32_t>())};
    }
  }
}

}  // namespace hotfire::broker
