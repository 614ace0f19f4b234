package hotfire.interop;

import static org.apache.rocketmq.client.producer.LocalTransactionState.COMMIT_MESSAGE;
import static org.apache.rocketmq.client.producer.LocalTransactionState.ROLLBACK_MESSAGE;
import static org.apache.rocketmq.client.producer.LocalTransactionState.UNKNOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.client.producer.TransactionSendResult;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.junit.jupiter.api.Test;

class TransactionTest extends ClientTest {
  private final Transactions listener =
      new Transactions(body -> body.equals("kept") ? COMMIT_MESSAGE : ROLLBACK_MESSAGE);

  @Test
  void onlyACommitIsDelivered() throws Exception {
    createTopic(1);
    TransactionMQProducer producer = listener.start(this);
    producer.sendMessageInTransaction(message("dropped"), ROLLBACK_MESSAGE);
    TransactionSendResult result =
        producer.sendMessageInTransaction(message("kept", "tag"), COMMIT_MESSAGE);

    eventually(
        () ->
            assertThat(read(topic))
                .map(ClientTest::body, Message::getTags, MessageExt::getMsgId)
                .containsOnly(tuple("kept", "tag", result.getMsgId())));
  }

  @Test
  void checkBackDecidesAnUnknown() throws Exception {
    createTopic(1);
    TransactionMQProducer producer = listener.start(this);
    producer.sendMessageInTransaction(message("dropped"), UNKNOW);
    producer.sendMessageInTransaction(message("kept"), UNKNOW);

    eventually(() -> assertThat(listener.checked).containsOnly("dropped", "kept"));
    Inbox.of(newConsumer()).awaitOnly("kept");
  }

  @Test
  void anotherProducerOfTheGroupIsAsked() throws Exception {
    createTopic(1);
    TransactionMQProducer gone = new Transactions(body -> UNKNOW).start(this);
    gone.sendMessageInTransaction(message("kept"), UNKNOW);
    gone.shutdown();
    listener.start(this).send(message("plain"));

    Inbox.of(newConsumer()).awaitOnly("kept", "plain");
    assertThat(listener.checked).containsOnly("kept");
  }
}
