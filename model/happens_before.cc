#include "hotfire/model/happens_before.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <tuple>

namespace hotfire::model {

std::vector<std::vector<MessageId>> FindCycles(const History& history,
                                               std::span<const MessageId> messages) {
  // Real time is a chain of moments, so that the edges grow only as fast as the messages.
  std::vector<std::tuple<Duration, bool, size_t>>
      moments;  // When, whether a send, of which message.
  for (size_t index = 0; index < messages.size(); ++index) {
    moments.emplace_back(history.sends[messages[index]].acked, false, index);
    moments.emplace_back(history.sends[messages[index]].began, true, index);
  }
  std::ranges::sort(moments);
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> graph(messages.size() +
                                                                          moments.size());
  for (size_t index = 1; index < messages.size(); ++index) boost::add_edge(index - 1, index, graph);
  for (size_t vertex = messages.size(); const auto& [at, is_send, message] : moments) {
    if (vertex > messages.size()) boost::add_edge(vertex - 1, vertex, graph);
    boost::add_edge(is_send ? vertex : message, is_send ? message : vertex, graph);
    ++vertex;
  }
  std::vector<size_t> component(boost::num_vertices(graph));
  boost::strong_components(graph, component.data());
  // A cycle takes in every message that was consumed between two of its own.
  std::vector<std::vector<MessageId>> cycles;
  for (size_t begin = 0, end = 0; begin < messages.size(); begin = end) {
    while (end < messages.size() && component[end] == component[begin]) ++end;
    if (end - begin > 1) cycles.emplace_back(&messages[begin], &messages[end - 1] + 1);
  }
  return cycles;
}

}  // namespace hotfire::model
