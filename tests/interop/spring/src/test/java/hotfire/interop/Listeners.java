package hotfire.interop;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.spring.annotation.ConsumeMode;
import org.apache.rocketmq.spring.annotation.ExtRocketMQTemplateConfiguration;
import org.apache.rocketmq.spring.annotation.MessageModel;
import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.annotation.RocketMQTransactionListener;
import org.apache.rocketmq.spring.annotation.SelectorType;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.apache.rocketmq.spring.core.RocketMQLocalTransactionListener;
import org.apache.rocketmq.spring.core.RocketMQLocalTransactionState;
import org.apache.rocketmq.spring.core.RocketMQPushConsumerLifecycleListener;
import org.apache.rocketmq.spring.core.RocketMQReplyListener;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.messaging.Message;
import org.springframework.stereotype.Component;

/** One listener for each mode of the starter's annotations. */
@SpringBootApplication
class Listeners {
  record Order(String id, int cents) {}

  /** The starter reads the payload's type from the class that implements the listener. */
  abstract static class Recorder<T> implements RocketMQPushConsumerLifecycleListener {
    final List<T> received = new CopyOnWriteArrayList<>();

    @Override
    public void prepareStart(DefaultMQPushConsumer consumer) {
      consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    }
  }

  abstract static class OfText extends Recorder<String> implements RocketMQListener<String> {
    @Override
    public void onMessage(String message) {
      received.add(message);
    }
  }

  abstract static class OfOrder extends Recorder<Order> implements RocketMQListener<Order> {
    @Override
    public void onMessage(Order message) {
      received.add(message);
    }
  }

  abstract static class OfMessage extends Recorder<MessageExt>
      implements RocketMQListener<MessageExt> {
    @Override
    public void onMessage(MessageExt message) {
      received.add(message);
    }
  }

  @Component
  @RocketMQMessageListener(topic = "texts", consumerGroup = "texts")
  static class Texts extends OfText {}

  @Component
  @RocketMQMessageListener(topic = "orders", consumerGroup = "orders")
  static class Orders extends OfOrder {}

  @Component
  @RocketMQMessageListener(topic = "raw", consumerGroup = "raw", enableMsgTrace = true)
  static class Raw extends OfMessage {}

  @Component
  @RocketMQMessageListener(
      topic = "filtered",
      consumerGroup = "by-tag",
      selectorExpression = "a || c")
  static class ByTag extends OfText {}

  @Component
  @RocketMQMessageListener(
      topic = "filtered",
      consumerGroup = "by-sql",
      selectorType = SelectorType.SQL92,
      selectorExpression = "n >= 1")
  static class BySql extends OfText {}

  @Component
  @RocketMQMessageListener(
      topic = "ordered",
      consumerGroup = "orderly",
      consumeMode = ConsumeMode.ORDERLY)
  static class Orderly extends OfText {}

  @Component
  @RocketMQMessageListener(
      topic = "orders",
      consumerGroup = "everyone",
      messageModel = MessageModel.BROADCASTING)
  static class Broadcast extends OfOrder {}

  @Component
  @RocketMQMessageListener(topic = "flaky", consumerGroup = "flaky")
  static class Flaky extends OfMessage {
    @Override
    public void onMessage(MessageExt message) {
      super.onMessage(message);
      if (message.getReconsumeTimes() == 0) {
        throw new IllegalStateException("the first attempt fails, as this test wants");
      }
    }
  }

  @Component
  @RocketMQMessageListener(topic = "questions", consumerGroup = "replier")
  static class Replier implements RocketMQReplyListener<String, Order> {
    @Override
    public Order onMessage(String id) {
      return new Order(id, 42);
    }
  }

  @RocketMQTransactionListener
  @SuppressWarnings("rawtypes")
  static class Transactions implements RocketMQLocalTransactionListener {
    @Override
    public RocketMQLocalTransactionState executeLocalTransaction(Message message, Object answer) {
      return (RocketMQLocalTransactionState) answer;
    }

    @Override
    public RocketMQLocalTransactionState checkLocalTransaction(Message message) {
      return RocketMQLocalTransactionState.valueOf((String) message.getHeaders().get("outcome"));
    }
  }

  @ExtRocketMQTemplateConfiguration(
      group = "second",
      instanceName = "second",
      sendMessageTimeout = 60_000)
  static class SecondTemplate extends RocketMQTemplate {}
}
