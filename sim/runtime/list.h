// Intrusive lists whose members leave when they are destroyed. Cancellation rests on this: a
// destroyed task vanishes from every queue that it was waiting in.
#pragma once

#include <array>

namespace hotfire::sim {

// A place in a ring. It has no constructor, so an array of them costs nothing until used.
struct Links {
  static constexpr unsigned kFront = 0;
  static constexpr unsigned kBack = 1;

  void Reset() { next = {this, this}; }
  bool alone() const { return next[kFront] == this; }

  // With this as the ring's head, adds `other` at one end.
  void Push(Links& other, unsigned end) {
    Links* neighbour = next[end];
    other.next[end] = neighbour;
    other.next[end ^ 1] = this;
    neighbour->next[end ^ 1] = &other;
    next[end] = &other;
  }

  void Unlink() {
    next[kFront]->next[kBack] = next[kBack];
    next[kBack]->next[kFront] = next[kFront];
    Reset();
  }

  std::array<Links*, 2> next;
};

struct ListNode : Links {
  ListNode() { Reset(); }
  ListNode(const ListNode&) = delete;
  ListNode& operator=(const ListNode&) = delete;
  ~ListNode() {
    if (!alone()) Unlink();
  }
};

// T inherits from ListNode. The list does not own its members.
template <typename T>
class List {
 public:
  List() = default;
  ~List() {
    while (!empty()) PopFront();
  }

  bool empty() const { return head_.alone(); }
  T& front() { return static_cast<T&>(*head_.next[Links::kFront]); }
  T& back() { return static_cast<T&>(*head_.next[Links::kBack]); }

  // Takes `member` from the list that it was in.
  void PushBack(T& member) {
    member.Unlink();
    head_.Push(member, Links::kBack);
  }

  T& PopFront() {
    T& member = front();
    member.Unlink();
    return member;
  }

  // `visit` may remove the member that it is given, and no other.
  template <typename Visit>
  void ForEach(Visit visit) {
    for (Links* at = head_.next[Links::kFront]; at != &head_;) {
      Links* following = at->next[Links::kFront];
      visit(static_cast<T&>(*at));
      at = following;
    }
  }

 private:
  ListNode head_;
};

}  // namespace hotfire::sim
