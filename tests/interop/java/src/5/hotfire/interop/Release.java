package hotfire.interop;

import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.impl.factory.MQClientInstance;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.message.MessageRequestMode;
import org.apache.rocketmq.remoting.protocol.heartbeat.MessageModel;

/** The calls that 5 spells otherwise than 4.9, and those that only 5 has. */
@SuppressWarnings("deprecation")
final class Release {
  private Release() {}

  static void createTopic(DefaultMQProducer producer, String topic, int queues) throws Exception {
    producer.createTopic(producer.getCreateTopicKey(), topic, queues, null);
  }

  static void broadcast(DefaultMQPushConsumer consumer) {
    consumer.setMessageModel(MessageModel.BROADCASTING);
  }

  /** The broker then chooses the consumer's queues, and whether it pulls or pops them. */
  static DefaultMQPushConsumer assignedByBroker(DefaultMQPushConsumer consumer) {
    consumer.setClientRebalance(false);
    return consumer;
  }

  /** Has the master tell the group to pop the topic, as mqadmin's setConsumeMode does. */
  static void popMode(DefaultMQProducer producer, String topic, String group) throws Exception {
    MQClientInstance client = ClientTest.client(producer);
    client.updateTopicRouteInfoFromNameServer(topic);
    String master = client.findBrokerAddressInPublish("broker-a");
    client
        .getMQClientAPIImpl()
        .setMessageRequestMode(
            master, topic, group, MessageRequestMode.POP, 0, ClientTest.TIMEOUT_MS);
  }
}
