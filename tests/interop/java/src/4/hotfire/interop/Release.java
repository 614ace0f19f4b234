package hotfire.interop;

import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.protocol.heartbeat.MessageModel;

/** The calls that 4.9 spells otherwise than 5. */
@SuppressWarnings("deprecation")
final class Release {
  private Release() {}

  static void createTopic(DefaultMQProducer producer, String topic, int queues) throws Exception {
    producer.createTopic(producer.getCreateTopicKey(), topic, queues);
  }

  static void broadcast(DefaultMQPushConsumer consumer) {
    consumer.setMessageModel(MessageModel.BROADCASTING);
  }
}
