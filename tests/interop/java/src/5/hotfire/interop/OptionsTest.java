package hotfire.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.Test;

/** Options that the 5.x client added. */
class OptionsTest extends ClientTest {
  @Test
  void heartbeatV2CarriesAChangedSubscription() throws Exception {
    createTopic(1);
    DefaultMQPushConsumer consumer = newConsumer();
    consumer.setUseHeartbeatV2(true);
    // Otherwise the client can leave a new subscription version unsent, and never pull again.
    consumer.setPostSubscriptionWhenPull(true);
    Inbox inbox = Inbox.of(consumer);
    send(message("first"));
    inbox.awaitOnly("first");

    String other = unique("topic");
    createTopic(other, 1);
    consumer.subscribe(other, "*");
    send(new Message(other, "second".getBytes(UTF_8)));
    inbox.awaitOnly("first", "second");
    MQClientInstance client = client(producer());
    String master = client.findBrokerAddressInPublish("broker-a");
    eventually(
        () ->
            assertThat(
                    client
                        .getMQClientAPIImpl()
                        .getConsumerConnectionList(master, group, TIMEOUT_MS)
                        .getSubscriptionTable())
                .containsKeys(topic, other));
  }

  @Test
  void automaticBatches() throws Exception {
    createTopic(1);
    DefaultMQProducer producer = newProducer();
    producer.setAutoBatch(true);
    producer.start();
    var outcomes = new ArrayList<Outcome>();
    for (String body : numbered("m", 20)) {
      var outcome = new Outcome();
      outcomes.add(outcome);
      producer.send(message(body), outcome);
    }

    for (Outcome outcome : outcomes) {
      assertThat(outcome.status()).isEqualTo(SendStatus.SEND_OK);
    }
    assertThat(bodies(stored(20))).hasSameElementsAs(numbered("m", 20));
  }

  @Test
  void brokerAssignsTheQueues() throws Exception {
    createTopic(4);
    send(numbered("m", 8));

    Inbox.of(Release.assignedByBroker(newConsumer())).awaitOnly(numbered("m", 8));
  }
}
