// A broker that starts on a damaged store: it must refuse the store, or else answer. The input is
// a list of edits, each of five bytes and its data:
//
//   which file | where, in two bytes | what: 0 cuts it there, 1 removes it, others write | how many
#include <algorithm>

#include "hotfire/sim/runtime/disk.h"
#include "hotfire/tests/fuzz/servers.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {
namespace {

// Something of each kind is under way as the broker is killed.
constexpr std::string_view kBefore =
    "310|a=p|b=t|c=TBW102|d=1|e=0|f=0|g=1|h=0|i=UNIQ_KEY:A,TAGS:x,KEYS:k\tplain\n"
    "310|a=p|b=t|c=TBW102|d=1|e=0|f=0|g=1|h=0|i=UNIQ_KEY:B,DELAY:3\tlevel\n"
    "310|a=p|b=t|c=TBW102|d=1|e=0|f=0|g=1|h=0|i=UNIQ_KEY:C,TIMER_DELAY_SEC:3\ttimer\n"
    "310|a=p|b=t|c=TBW102|d=1|e=0|f=4|g=1|h=0|i=UNIQ_KEY:D,TRAN_MSG:true,PGROUP:p\thalf\n"
    "310|a=p|b=u|c=TBW102|d=1|e=0|f=0|g=1|h=0|i=UNIQ_KEY:E\tnew topic\n"
    "15|consumerGroup=g|topic=u|queueId=0|commitOffset=1\n"
    "200050|consumerGroup=g|topic=t|queueId=0|maxMsgNums=4|invisibleTime=2000|pollTime=0|"
    "bornTime=0|initMode=0\n"
    "36|offset=0|group=g|delayLevel=3\n"
    "\n"
    "310|a=p|b=t|c=TBW102|d=1|e=0|f=0|g=1|h=0|i=UNIQ_KEY:F,KEYS:k\tlast\n";

constexpr std::string_view kAfter =
    "310|a=p|b=t|c=TBW102|d=1|e=0|f=0|g=1|h=0|i=UNIQ_KEY:G,KEYS:k\tafter\n"
    "\n\n\n"
    "11|consumerGroup=g|topic=t|queueId=0|queueOffset=0|maxMsgNums=32|sysFlag=4|commitOffset=0|"
    "suspendTimeoutMillis=0|subVersion=0|expressionType=SQL92|subscription=TAGS IS NULL\n"
    "200050|consumerGroup=g|topic=t|queueId=0|maxMsgNums=4|invisibleTime=2000|pollTime=0|"
    "bornTime=0|initMode=0\n"
    "12|topic=t|key=k|maxNum=32|beginTimestamp=0|endTimestamp=1800000000000\n"
    "29|topic=t|queueId=0|timestamp=1\n"
    "33|offset=0\n"
    "208|consumerGroup=g\n";

void Damage(sim::Machine& machine, std::string_view edits) {
  while (edits.size() >= 5) {
    const auto byte = [&](size_t index) -> size_t { return static_cast<uint8_t>(edits[index]); };
    const std::vector<std::string> paths = machine.disk.Paths();
    if (paths.empty()) return;
    const std::string& path = paths[byte(0) % paths.size()];
    const auto file = machine.Await(machine.disk.Open(path, sim::OpenMode::kExisting)).value();
    const size_t at = (byte(1) << 8 | byte(2)) % (machine.disk.Peek(path).size() + 1);
    const std::string_view data = edits.substr(5, byte(4));
    sim::Task<sim::Status> edit = byte(3) == 0   ? file->Resize(at)
                                  : byte(3) == 1 ? machine.disk.Remove(path)
                                                 : file->Write(at, data);
    HOTFIRE_ASSERT(machine.Await(std::move(edit)).ok());
    edits.remove_prefix(5 + data.size());
  }
}

}  // namespace

void Try(std::string_view input) {
  Servers servers(broker::Version::k5);
  servers.Play(kBefore);
  servers.Kill();
  Damage(servers.machine(), input);
  servers.Start();
  HOTFIRE_ASSERT(!servers.has_ended() || !input.empty());
  servers.Play(kAfter);
  HOTFIRE_ASSERT(servers.has_ended() || servers.Answers());
}

}  // namespace hotfire::fuzz
