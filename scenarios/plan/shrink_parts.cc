// Edits that take steps, clients, topics, nodes and settings out of a Plan.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "hotfire/scenarios/plan/shrink_moves.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::scenarios::internal {
namespace {

// Drops all of the items, then each half, each quarter and so on. They are named by value, since
// places shift as the pass goes on.
template <typename Item, typename Drop>
void AddHalvings(std::vector<Item> items, Drop drop, Edits& edits) {
  const auto all = std::make_shared<const std::vector<Item>>(std::move(items));
  for (size_t run = all->size(); run > 0; run = run == 1 ? 0 : (run + 1) / 2) {
    for (size_t first = 0; first < all->size(); first += run) {
      // From the end, where a step is the least likely to matter.
      const size_t end = all->size() - first;
      const size_t begin = end - std::min(run, end);
      if (run > 1 && end - begin == 1) continue;
      edits.emplace_back([all, begin, end, drop](Plan& plan) {
        for (size_t index = end; index-- > begin;) drop(plan, (*all)[index]);
      });
    }
  }
}

template <typename Visit>
void ForEachGroup(Plan& plan, Visit visit) {
  for (ProducerPlan& group : plan.producers) visit(group);
  for (ConsumerPlan& group : plan.consumers) visit(group);
}

void DropGroup(Plan& plan, const std::string& name) {
  const auto is_named = [&](const ClientGroupPlan& group) { return group.name == name; };
  std::erase_if(plan.producers, is_named);
  std::erase_if(plan.consumers, is_named);
  ForEachGroup(plan, [&](ClientGroupPlan& group) {
    if (group.shares_client == name) group.shares_client.clear();
  });
}

void DropTopic(Plan& plan, const std::string& name) {
  std::erase_if(plan.topics, [&](const TopicPlan& topic) { return topic.name == name; });
  std::vector<std::string> users;
  ForEachGroup(plan, [&](const ClientGroupPlan& group) {
    if (group.topic == name) users.push_back(group.name);
  });
  for (const std::string& user : users) DropGroup(plan, user);
}

// Takes the node or broker group `gone` out of the steps, and gives its name to `heir`.
void Succeed(Plan& plan, const std::string& gone, const std::string& heir) {
  const auto is_of = [](const Target& target, const std::string& name) {
    return target == name || target.starts_with(name + "-") || target.starts_with(name + ".");
  };
  const auto is_gone = [&](const Target& target) { return is_of(target, gone); };
  const auto rename = [&](Target& target) {
    if (is_of(target, heir)) target.replace(0, heir.size(), gone);
  };
  std::erase_if(plan.steps,
                [&](const Step& step) { return is_gone(step.node) || is_gone(step.on); });
  for (Step& step : plan.steps) {
    rename(step.node);
    rename(step.on);
    for (std::vector<Target>& side : step.sides) {
      std::erase_if(side, is_gone);
      std::ranges::for_each(side, rename);
    }
  }
}

// Of `count` nodes NAME-0 and so on, the last takes the place of `member`.
void DropMember(Plan& plan, const std::string& name, int member, int& count) {
  if (count <= 1 || member >= count) return;
  --count;
  Succeed(plan, fmt::format("{}-{}", name, member), fmt::format("{}-{}", name, count));
}

void DropClient(Plan& plan, ClientGroupPlan& group, int member) {
  if (group.count <= 1 || member >= group.count) return;
  DropMember(plan, group.name, member, group.count);
  group.members.erase(member);
  if (auto heir = group.members.extract(group.count)) {
    heir.key() = member;
    group.members.insert(std::move(heir));
  }
  ForEachGroup(plan, [&](ClientGroupPlan& guest) {
    if (guest.shares_client == group.name) guest.count = std::min(guest.count, group.count);
  });
}

void DropBrokerGroup(Plan& plan, int index) {
  const std::vector<BrokerGroup> groups = BrokerGroupsOf(plan.cluster);
  if (groups.size() <= 1 || index >= std::ssize(groups)) return;
  const std::string& name = groups[index].name;
  const auto is_member = [&](const BrokerPlan& broker) { return broker.group == name; };
  if (std::erase_if(plan.cluster.brokers, is_member) > 0) return Succeed(plan, name, name);
  --plan.cluster.groups;
  Succeed(plan, name, groups.back().name);
}

void DropReplica(Plan& plan, int member) {
  if (!plan.cluster.brokers.empty() || plan.cluster.replicas <= std::max(member, 1)) return;
  for (BrokerGroup& group : BrokerGroupsOf(plan.cluster)) {
    DropMember(plan, group.name, member, group.replicas);
  }
  --plan.cluster.replicas;
}

// Brokers from conf files become `groups` and `replicas`, with the first one's settings.
void Unify(Plan& plan) {
  ClusterPlan& cluster = plan.cluster;
  if (cluster.brokers.empty()) return;
  const std::vector<BrokerGroup> groups = BrokerGroupsOf(cluster);
  const Overrides& first = cluster.brokers.front().config;
  for (const auto& setting : first) {
    if (std::ranges::count(cluster.config, setting.first, &Overrides::value_type::first) == 0) {
      cluster.config.push_back(setting);
    }
  }
  cluster.groups = static_cast<int>(groups.size());
  cluster.replicas = groups.front().replicas;
  cluster.brokers.clear();
}

// `owner` is a client group, or empty for the brokers.
struct Setting {
  auto operator<=>(const Setting&) const = default;

  std::string owner;
  std::string key;
};

template <typename Visit>
void ForEachOverrides(Plan& plan, Visit visit) {
  visit("", plan.cluster.config);
  for (BrokerPlan& broker : plan.cluster.brokers) visit("", broker.config);
  ForEachGroup(plan, [&](ClientGroupPlan& group) { visit(group.name, group.client); });
}

void DropSetting(Plan& plan, const Setting& setting) {
  ForEachOverrides(plan, [&](const std::string& owner, Overrides& overrides) {
    if (owner != setting.owner) return;
    std::erase_if(overrides, [&](const auto& each) { return each.first == setting.key; });
  });
}

}  // namespace

std::vector<Step> InTimeOrder(const std::vector<Step>& steps) {
  std::multimap<Duration, Step> by_time;
  for (const Step& step : steps) by_time.emplace(step.at, step);
  std::vector<Step> ordered;
  ordered.reserve(steps.size());
  for (auto& [at, step] : by_time) ordered.push_back(std::move(step));
  return ordered;
}

Edits DropSteps(const Plan& plan) {
  const auto drop = [](Plan& from, const Step& step) {
    const auto found = std::ranges::find(from.steps, step);
    if (found != from.steps.end()) from.steps.erase(found);
  };
  Edits edits;
  AddHalvings(InTimeOrder(plan.steps), drop, edits);
  return edits;
}

Edits DropClients(const Plan& plan) {
  Edits edits;
  std::vector<std::string> topics;
  topics.reserve(plan.topics.size());
  for (const TopicPlan& topic : plan.topics) topics.push_back(topic.name);
  AddHalvings(std::move(topics), DropTopic, edits);
  Plan copy = plan;
  ForEachGroup(copy, [&](const ClientGroupPlan& group) {
    edits.emplace_back([name = group.name](Plan& from) { DropGroup(from, name); });
  });
  ForEachGroup(copy, [&](const ClientGroupPlan& group) {
    const auto add = [&](auto edit) {
      edits.emplace_back([name = group.name, edit](Plan& from) {
        ForEachGroup(from, [&](ClientGroupPlan& each) {
          if (each.name == name) edit(from, each);
        });
      });
    };
    add([](Plan& from, ClientGroupPlan& each) {
      for (const int half = each.count / 2; half > 1 && each.count > half;) {
        DropClient(from, each, each.count - 1);
      }
    });
    for (int member = group.count - 1; member >= 0; --member) {
      add([member](Plan& from, ClientGroupPlan& each) { DropClient(from, each, member); });
    }
    add([](Plan&, ClientGroupPlan& each) { each.members.clear(); });
    add([](Plan&, ClientGroupPlan& each) { each.shares_client.clear(); });
  });
  return edits;
}

Edits DropNodes(const Plan& plan) {
  const ClusterPlan& cluster = plan.cluster;
  Edits edits = {Unify};
  for (int group = static_cast<int>(BrokerGroupsOf(cluster).size()) - 1; group >= 0; --group) {
    edits.emplace_back([group](Plan& from) { DropBrokerGroup(from, group); });
  }
  for (const int count : {0, 1, 3}) {
    edits.emplace_back([count](Plan& from) {
      from.cluster.controllers = std::min(from.cluster.controllers, count);
    });
  }
  for (int member = cluster.replicas - 1; member >= 0; --member) {
    edits.emplace_back([member](Plan& from) { DropReplica(from, member); });
  }
  for (size_t index = cluster.brokers.size(); index-- > 1;) {
    edits.emplace_back([index](Plan& from) {
      std::vector<BrokerPlan>& brokers = from.cluster.brokers;
      if (index < brokers.size()) brokers.erase(brokers.begin() + static_cast<ptrdiff_t>(index));
    });
  }
  for (int member = cluster.nameservers - 1; member >= 0; --member) {
    edits.emplace_back(
        [member](Plan& from) { DropMember(from, "namesrv", member, from.cluster.nameservers); });
  }
  return edits;
}

Edits DropSettings(const Plan& plan) {
  std::set<Setting> settings;
  Plan copy = plan;
  ForEachOverrides(copy, [&](const std::string& owner, const Overrides& overrides) {
    for (const auto& [key, value] : overrides) settings.insert({owner, key});
  });
  Edits edits;
  AddHalvings(std::vector(settings.begin(), settings.end()), DropSetting, edits);
  edits.emplace_back([](Plan& from) { from.cluster.disk = ClusterPlan().disk; });
  edits.emplace_back([](Plan& from) { from.cluster.rocketmq = ClusterPlan().rocketmq; });
  edits.emplace_back([](Plan& from) { from.final_heal = FinalHeal::kAll; });
  for (const model::Invariant invariant : plan.require) {
    edits.emplace_back([invariant](Plan& from) { std::erase(from.require, invariant); });
  }
  return edits;
}

}  // namespace hotfire::scenarios::internal
