package hotfire.interop;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.TransactionListener;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;

/** A listener that first answers what the send's argument says, and checks by a function. */
final class Transactions implements TransactionListener {
  final List<String> checked = new CopyOnWriteArrayList<>();
  private final Function<String, LocalTransactionState> outcome;

  Transactions(Function<String, LocalTransactionState> outcome) {
    this.outcome = outcome;
  }

  /** Starts a producer of the test's group with this listener. */
  TransactionMQProducer start(ClientTest test) throws MQClientException {
    TransactionMQProducer producer = test.newProducer(new TransactionMQProducer(test.group));
    producer.setTransactionListener(this);
    producer.start();
    return producer;
  }

  @Override
  public LocalTransactionState executeLocalTransaction(Message message, Object firstAnswer) {
    return (LocalTransactionState) firstAnswer;
  }

  @Override
  public LocalTransactionState checkLocalTransaction(MessageExt message) {
    checked.add(ClientTest.body(message));
    return outcome.apply(ClientTest.body(message));
  }
}
