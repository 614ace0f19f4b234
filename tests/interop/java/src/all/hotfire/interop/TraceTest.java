package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.rocketmq.client.QueryResult;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.junit.jupiter.api.Test;

@SuppressWarnings("deprecation")
class TraceTest extends ClientTest {
  @Test
  void sendAndConsumptionAreTraced() throws Exception {
    createTopic(1);
    DefaultMQProducer producer = newProducer(new DefaultMQProducer(unique("producer"), true, null));
    producer.start();
    Inbox inbox = Inbox.of(newConsumer(new DefaultMQPushConsumer(group, true, null)));
    String id = producer.send(message("traced")).getMsgId();
    inbox.awaitOnly("traced");

    eventually(
        () -> {
          QueryResult traces =
              producer().queryMessage("RMQ_SYS_TRACE_TOPIC", id, 32, 0, Long.MAX_VALUE);
          assertThat(String.join("", bodies(traces.getMessageList())))
              .contains("Pub\1", "SubBefore\1", "SubAfter\1", topic, group);
        });
  }
}
