package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.common.message.MessageExt;

/** What a push consumer's listener was given, in order. */
final class Inbox {
  /** A copy, since the client changes a message when it retries it in place. */
  record Delivery(String body, String topic, String id, int retries, boolean popped) {}

  final List<Delivery> deliveries = new CopyOnWriteArrayList<>();
  private final Predicate<MessageExt> succeeds;

  private Inbox(Predicate<MessageExt> succeeds) {
    this.succeeds = succeeds;
  }

  /** Starts the consumer with a concurrent listener that accepts everything. */
  static Inbox of(DefaultMQPushConsumer consumer) throws MQClientException {
    return of(consumer, message -> true);
  }

  static Inbox of(DefaultMQPushConsumer consumer, Predicate<MessageExt> succeeds)
      throws MQClientException {
    var inbox = new Inbox(succeeds);
    MessageListenerConcurrently listener =
        (messages, context) ->
            inbox.take(messages)
                ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS
                : ConsumeConcurrentlyStatus.RECONSUME_LATER;
    consumer.registerMessageListener(listener);
    consumer.start();
    return inbox;
  }

  static Inbox orderly(DefaultMQPushConsumer consumer, Predicate<MessageExt> succeeds)
      throws MQClientException {
    var inbox = new Inbox(succeeds);
    MessageListenerOrderly listener =
        (messages, context) ->
            inbox.take(messages)
                ? ConsumeOrderlyStatus.SUCCESS
                : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT;
    consumer.setSuspendCurrentQueueTimeMillis(10);
    consumer.registerMessageListener(listener);
    consumer.start();
    return inbox;
  }

  private boolean take(List<MessageExt> messages) {
    for (MessageExt m : messages) {
      deliveries.add(
          new Delivery(
              ClientTest.body(m),
              m.getTopic(),
              m.getMsgId(),
              m.getReconsumeTimes(),
              m.getProperty("POP_CK") != null));
    }
    return messages.stream().allMatch(succeeds);
  }

  List<String> bodies() {
    return deliveries.stream().map(Delivery::body).toList();
  }

  List<Integer> retries() {
    return deliveries.stream().map(Delivery::retries).toList();
  }

  /** Waits for these bodies and no others. Delivery is at least once, so repeats are allowed. */
  void awaitOnly(Collection<String> expected) {
    ClientTest.eventually(() -> assertThat(bodies()).hasSameElementsAs(expected));
  }

  void awaitOnly(String... expected) {
    awaitOnly(List.of(expected));
  }
}
