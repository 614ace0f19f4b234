package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PopTest extends ClientTest {
  @BeforeEach
  void popTheTopic() throws Exception {
    createTopic(1);
    Release.popMode(producer(), topic, group);
  }

  @Test
  void acknowledgedMessagesMoveTheOffset() throws Exception {
    send(numbered("m", 50));
    Inbox inbox = Inbox.of(Release.assignedByBroker(newConsumer()));

    inbox.awaitOnly(numbered("m", 50));
    assertThat(inbox.deliveries).allMatch(Inbox.Delivery::popped);
    awaitCommitted(queue(0), 50);
  }

  @Test
  void membersShareOneQueue() throws Exception {
    Inbox first = Inbox.of(Release.assignedByBroker(newConsumer()));
    Inbox second = Inbox.of(Release.assignedByBroker(newConsumer()));

    eventually(
        () -> {
          send(numbered("m", 4));
          assertThat(List.of(first.bodies(), second.bodies())).noneMatch(List::isEmpty);
        });
  }

  @Test
  void tags() throws Exception {
    send(message("unwanted", "no"));
    send(message("wanted", "yes"));
    DefaultMQPushConsumer consumer = Release.assignedByBroker(newConsumer());
    consumer.subscribe(topic, "yes");

    Inbox.of(consumer).awaitOnly("wanted");
  }

  @Test
  void failedMessageIsRevived() throws Exception {
    send(message("flaky"));
    Inbox inbox =
        Inbox.of(
            Release.assignedByBroker(newConsumer()), message -> message.getReconsumeTimes() > 0);

    eventually(() -> assertThat(inbox.retries()).containsOnly(0, 1));
    assertThat(inbox.deliveries)
        .map(Inbox.Delivery::topic, Inbox.Delivery::body)
        .containsOnly(tuple(topic, "flaky"));
  }
}
