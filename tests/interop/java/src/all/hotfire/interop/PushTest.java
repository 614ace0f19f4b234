package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.MessageSelector;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class PushTest extends ClientTest {
  private static Set<MessageQueue> queuesOf(DefaultMQPushConsumer member, String topic) {
    return member
        .getDefaultMQPushConsumerImpl()
        .getRebalanceImpl()
        .getProcessQueueTable()
        .keySet()
        .stream()
        .filter(queue -> queue.getTopic().equals(topic))
        .collect(Collectors.toSet());
  }

  @Test
  void eachGroupGetsEverything() throws Exception {
    createTopic(4);
    Inbox first = Inbox.of(newConsumer());
    DefaultMQPushConsumer batching = newConsumer(new DefaultMQPushConsumer(unique("group")));
    batching.setConsumeMessageBatchMaxSize(8);
    send(numbered("m", 100));

    first.awaitOnly(numbered("m", 100));
    Inbox.of(batching).awaitOnly(numbered("m", 100));
  }

  @Test
  void successorResumesAtTheCommittedOffset() throws Exception {
    createTopic(1);
    send(numbered("old", 5));
    DefaultMQPushConsumer first = newConsumer();
    Inbox.of(first).awaitOnly(numbered("old", 5));
    awaitCommitted(first.getOffsetStore(), 5);
    first.shutdown();
    send(numbered("new", 5));

    Inbox.of(newConsumer()).awaitOnly(numbered("new", 5));
  }

  @Test
  void tags() throws Exception {
    createTopic(1);
    // "Aa" and "BB" have one hash, which is all that the broker compares.
    for (String tag : List.of("Aa", "BB", "other", "paid")) {
      send(message(tag, tag));
    }
    DefaultMQPushConsumer consumer = newConsumer();
    consumer.subscribe(topic, "Aa || paid");
    Inbox inbox = Inbox.of(consumer);

    awaitCommitted(consumer.getOffsetStore(), 4);
    inbox.awaitOnly("Aa", "paid");
  }

  @Test
  void sql92() throws Exception {
    createTopic(1);
    for (int n = 0; n < 10; n++) {
      Message message = message("m" + n, n % 2 == 0 ? "even" : "odd");
      message.putUserProperty("n", Integer.toString(n));
      if (n == 9) {
        message.putUserProperty("rush", "yes");
      }
      send(message);
    }
    DefaultMQPushConsumer consumer = newConsumer();
    consumer.subscribe(
        topic,
        MessageSelector.bySql("(TAGS IN ('even') AND n BETWEEN 3 AND 7) OR rush IS NOT NULL"));
    Inbox inbox = Inbox.of(consumer);

    awaitCommitted(consumer.getOffsetStore(), 10);
    inbox.awaitOnly("m4", "m6", "m9");
  }

  @Test
  void malformedSqlFailsTheStart() throws Exception {
    createTopic(1);
    DefaultMQPushConsumer consumer = newConsumer();
    consumer.subscribe(topic, MessageSelector.bySql("n >"));

    assertThatExceptionOfType(MQClientException.class)
        .isThrownBy(() -> Inbox.of(consumer))
        .returns(23, MQClientException::getResponseCode);
  }

  @Test
  void orderlyKeepsEachKeysOrderThroughFailures() throws Exception {
    createTopic(4);
    List<String> keys = List.of("a", "b", "c");
    for (int n = 0; n < 20; n++) {
      for (String key : keys) {
        producer().send(message(key + n), new SelectMessageQueueByHash(), key);
      }
    }
    Inbox inbox =
        Inbox.orderly(
            newConsumer(), m -> m.getQueueOffset() % 7 != 3 || m.getReconsumeTimes() == 2);

    for (String key : keys) {
      eventually(
          () ->
              assertThat(inbox.bodies().stream().filter(body -> body.startsWith(key)).distinct())
                  .isEqualTo(numbered(key, 20)));
    }
    assertThat(inbox.bodies().stream().filter(body -> body.startsWith("a")))
        .containsSequence("a3", "a3", "a3", "a4");
  }

  @Test
  void orderlyQueuePassesToTheNextMember() throws Exception {
    createTopic(1);
    DefaultMQPushConsumer first = newConsumer();
    send(message("before"));
    Inbox.orderly(first, message -> true).awaitOnly("before");
    awaitCommitted(first.getOffsetStore(), 1);
    first.shutdown();
    send(message("after"));

    Inbox.orderly(newConsumer(), message -> true).awaitOnly("after");
  }

  @Test
  void broadcastReachesEveryMember() throws Exception {
    createTopic(2);
    var inboxes = new ArrayList<Inbox>();
    for (int member = 0; member < 2; member++) {
      DefaultMQPushConsumer consumer = newConsumer();
      Release.broadcast(consumer);
      inboxes.add(Inbox.of(consumer));
    }
    send(numbered("m", 10));

    inboxes.forEach(inbox -> inbox.awaitOnly(numbered("m", 10)));
  }

  @Test
  void queuesAreSharedAndTakenBack() throws Exception {
    createTopic(4);
    DefaultMQPushConsumer staying = newConsumer();
    DefaultMQPushConsumer leaving = newConsumer();
    Inbox stayed = Inbox.of(staying);
    Inbox left = Inbox.of(leaving);
    eventually(
        () -> {
          assertThat(queuesOf(staying, topic)).hasSize(2);
          assertThat(queuesOf(leaving, topic))
              .hasSize(2)
              .doesNotContainAnyElementsOf(queuesOf(staying, topic));
        });
    send(numbered("shared", 8));
    eventually(
        () ->
            assertThat(List.of(stayed.bodies(), left.bodies())).allMatch(half -> half.size() == 4));

    leaving.shutdown();
    send(numbered("alone", 8));
    eventually(() -> assertThat(stayed.bodies()).containsAll(numbered("alone", 8)));
  }

  @Test
  void newQueuesAreFound() throws Exception {
    createTopic(1);
    Inbox inbox = Inbox.of(newConsumer());
    createTopic(3);
    producer().send(message("on the new queue"), queue(2));

    inbox.awaitOnly("on the new queue");
  }
}
