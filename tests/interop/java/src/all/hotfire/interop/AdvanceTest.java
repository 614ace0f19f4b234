package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.junit.jupiter.api.Test;

/** The broker's default delays, reached by moving its clock. */
class AdvanceTest extends OwnClusterTest {
  @Test
  void delayOfTwoHours() throws Exception {
    serve();
    Inbox inbox = Inbox.of(newConsumer());
    Message message = message("delayed");
    message.setDelayTimeLevel(18);
    send(message);

    advance("110m");
    send(message("plain"));
    inbox.awaitOnly("plain");
    advance("10m");
    inbox.awaitOnly("plain", "delayed");
  }

  @Test
  void deadLetterAfterSixteenRetries() throws Exception {
    serve();
    Inbox inbox = Inbox.of(newConsumer(), message -> false);
    send(message("poison"));
    inbox.awaitOnly("poison");

    advance("5h");
    assertThat(bodies(stored("%DLQ%" + group, 1))).containsExactly("poison");
    assertThat(inbox.retries()).isEqualTo(IntStream.rangeClosed(0, 16).boxed().toList());
  }

  @Test
  void transactionIsGivenUpAfterFifteenChecks() throws Exception {
    serve();
    var listener = new Transactions(body -> LocalTransactionState.UNKNOW);
    TransactionMQProducer producer = listener.start(this);
    producer.sendMessageInTransaction(message("undecided"), LocalTransactionState.UNKNOW);
    announce(producer);

    advance("1h");
    assertThat(listener.checked).hasSize(15);
    assertThat(read(topic)).isEmpty();
  }

  /** By the client's clock, this half message is born too old to be checked. */
  @Test
  void transactionIsCheckedAfterAnEarlierAdvance() throws Exception {
    serve("{config: {fileReservedTime: 1}}");
    advance("2h");
    TransactionMQProducer producer =
        new Transactions(body -> LocalTransactionState.COMMIT_MESSAGE).start(this);
    producer.sendMessageInTransaction(message("kept"), LocalTransactionState.UNKNOW);
    announce(producer);

    advance("2m");
    assertThat(bodies(stored(1))).containsExactly("kept");
  }

  @Test
  void orderlyConsumerOutlivesAnAdvanceWithoutHeartbeatsOfItsOwn() throws Exception {
    serve();
    DefaultMQPushConsumer consumer = newConsumer();
    consumer.setHeartbeatBrokerInterval(3_600_000);
    Inbox inbox = Inbox.orderly(consumer, message -> true);
    send(message("before"));
    inbox.awaitOnly("before");

    advance("2h");
    assertThat(client(producer()).findConsumerIdList(topic, group))
        .containsExactly(consumer.buildMQClientId());
    send(message("after"));
    inbox.awaitOnly("before", "after");
  }
}
