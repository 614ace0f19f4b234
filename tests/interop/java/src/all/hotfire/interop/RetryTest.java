package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeConcurrentlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerConcurrently;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;

class RetryTest extends ClientTest {
  @Test
  void failedMessageReturnsAsItself() throws Exception {
    createTopic(1);
    String id = send(message("flaky")).getMsgId();
    Inbox inbox = Inbox.of(newConsumer(), message -> message.getReconsumeTimes() == 2);

    eventually(() -> assertThat(inbox.retries()).containsOnly(0, 1, 2));
    assertThat(inbox.deliveries)
        .map(Inbox.Delivery::topic, Inbox.Delivery::id)
        .containsOnly(tuple(topic, id));
  }

  @Test
  void deadLetterAfterTheLastRetry() throws Exception {
    createTopic(1);
    send(message("poison"));
    DefaultMQPushConsumer consumer = newConsumer();
    consumer.setMaxReconsumeTimes(2);
    Inbox inbox = Inbox.of(consumer, message -> false);

    MessageExt dead = stored("%DLQ%" + group, 1).get(0);
    assertThat(body(dead)).isEqualTo("poison");
    assertThat(dead.getProperty("RETRY_TOPIC")).isEqualTo(topic);
    assertThat(inbox.retries()).containsExactly(0, 1, 2);
  }

  @Test
  void negativeDelayLevelSkipsTheRetries() throws Exception {
    createTopic(1);
    send(message("hopeless"));
    DefaultMQPushConsumer consumer = newConsumer();
    MessageListenerConcurrently listener =
        (messages, context) -> {
          context.setDelayLevelWhenNextConsume(-1);
          return ConsumeConcurrentlyStatus.RECONSUME_LATER;
        };
    consumer.registerMessageListener(listener);
    consumer.start();

    assertThat(stored("%DLQ%" + group, 1))
        .map(ClientTest::body, MessageExt::getReconsumeTimes)
        .containsExactly(tuple("hopeless", 1));
  }

  @Test
  void orderlyConsumerPassesADeadLetter() throws Exception {
    createTopic(1);
    send(List.of("poison", "next"));
    DefaultMQPushConsumer consumer = newConsumer();
    consumer.setMaxReconsumeTimes(2);
    Inbox inbox = Inbox.orderly(consumer, message -> body(message).equals("next"));

    assertThat(bodies(stored("%DLQ%" + group, 1))).containsExactly("poison");
    eventually(
        () -> assertThat(inbox.bodies()).containsExactly("poison", "poison", "poison", "next"));
  }

  @Test
  void delayLevel() throws Exception {
    createTopic(1);
    Message message = message("later");
    message.setDelayTimeLevel(2);
    send(message);

    MessageExt stored = stored(1).get(0);
    assertThat(body(stored)).isEqualTo("later");
    assertThat(stored.getStoreTimestamp() - stored.getBornTimestamp()).isGreaterThan(1900);
  }
}
