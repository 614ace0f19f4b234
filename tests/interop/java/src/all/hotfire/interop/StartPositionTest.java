package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.common.UtilAll;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.junit.jupiter.api.Test;

/** A broadcasting member asks the broker for no offset, so only its own setting counts. */
class StartPositionTest extends ClientTest {
  private DefaultMQPushConsumer startingAt(ConsumeFromWhere where) throws Exception {
    DefaultMQPushConsumer consumer = newConsumer();
    consumer.setConsumeFromWhere(where);
    return consumer;
  }

  @Test
  void newGroupReadsAYoungQueueFromItsStartWhateverItAsks() throws Exception {
    createTopic(1);
    send(message("old"));
    stored(1);

    Inbox.of(startingAt(ConsumeFromWhere.CONSUME_FROM_LAST_OFFSET)).awaitOnly("old");
  }

  @Test
  void last() throws Exception {
    createTopic(1);
    send(message("old"));
    stored(1);
    DefaultMQPushConsumer consumer = startingAt(ConsumeFromWhere.CONSUME_FROM_LAST_OFFSET);
    Release.broadcast(consumer);
    Inbox inbox = Inbox.of(consumer);

    eventually(
        () -> {
          send(message("new"));
          assertThat(inbox.bodies()).containsOnly("new");
        });
  }

  @Test
  void timestamp() throws Exception {
    createTopic(1);
    send(message("old"));
    // The setting counts whole seconds.
    long second = (stored(1).get(0).getStoreTimestamp() / 1000 + 1) * 1000;
    await().until(() -> System.currentTimeMillis() > second + 100);
    send(message("new"));
    stored(2);
    DefaultMQPushConsumer consumer = startingAt(ConsumeFromWhere.CONSUME_FROM_TIMESTAMP);
    consumer.setConsumeTimestamp(UtilAll.timeMillisToHumanString3(second));
    Release.broadcast(consumer);
    Inbox inbox = Inbox.of(consumer);

    inbox.awaitOnly("new");
  }
}
