package hotfire.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.tuple;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.exception.MQBrokerException;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.common.UtilAll;
import org.apache.rocketmq.common.compression.CompressionType;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageClientExt;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.remoting.RPCHook;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.SerializeType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SendTest extends ClientTest {
  @Test
  void everyFieldComesBack() throws Exception {
    createTopic(1);
    send(message("first"));
    Message message = message("订单 №1", "付款");
    message.setKeys(List.of("k1", "k2"));
    message.setFlag(7);
    message.putUserProperty("note", "a \"quoted\" \\ 值\n");
    SendResult result = send(message);

    MessageExt stored = stored(2).get(1);
    assertThat(body(stored)).isEqualTo("订单 №1");
    assertThat(stored.getTags()).isEqualTo("付款");
    assertThat(stored.getKeys()).isEqualTo("k1 k2");
    assertThat(stored.getFlag()).isEqualTo(7);
    assertThat(stored.getUserProperty("note")).isEqualTo("a \"quoted\" \\ 值\n");
    assertThat(stored.getBodyCRC()).isEqualTo(UtilAll.crc32(message.getBody()));
    assertThat(stored.getMsgId()).isEqualTo(result.getMsgId());
    assertThat(((MessageClientExt) stored).getOffsetMsgId()).isEqualTo(result.getOffsetMsgId());
    assertThat(stored.getQueueOffset()).isEqualTo(result.getQueueOffset()).isEqualTo(1);
    assertThat(result.getMessageQueue()).isEqualTo(queue(0));
  }

  @Test
  void firstSendCreatesTheTopic() throws Exception {
    send(message("hello"));
    eventually(() -> assertThat(producer().fetchPublishMessageQueues(topic)).hasSize(4));
    assertThat(bodies(stored(1))).containsExactly("hello");
  }

  @Test
  void async() throws Exception {
    createTopic(4);
    var outcomes = new ArrayList<Outcome>();
    for (String body : numbered("m", 50)) {
      var outcome = new Outcome();
      outcomes.add(outcome);
      producer().send(message(body), outcome);
    }
    for (Outcome outcome : outcomes) {
      assertThat(outcome.status()).isEqualTo(SendStatus.SEND_OK);
    }
    assertThat(bodies(stored(50))).hasSameElementsAs(numbered("m", 50));
  }

  @Test
  void oneWay() throws Exception {
    createTopic(4);
    for (String body : numbered("m", 20)) {
      producer().sendOneway(message(body));
    }
    assertThat(bodies(stored(20))).hasSameElementsAs(numbered("m", 20));
  }

  @Test
  void batch() throws Exception {
    createTopic(1);
    send(message("single", "s"));
    SendResult result =
        producer().send(List.of(message("a", "x"), message("b", "y"), message("c", "z")));

    List<MessageExt> stored = stored(4).subList(1, 4);
    assertThat(result.getQueueOffset()).isEqualTo(1);
    assertThat(bodies(stored)).containsExactly("a", "b", "c");
    assertThat(stored).map(Message::getTags).containsExactly("x", "y", "z");
    assertThat(stored)
        .map(m -> ((MessageClientExt) m).getOffsetMsgId())
        .containsExactly(result.getOffsetMsgId().split(","));
  }

  @Test
  void selectorChoosesTheQueue() throws Exception {
    createTopic(4);
    for (int id = 3; id >= 0; id--) {
      producer().send(message("q" + id), (queues, message, arg) -> queues.get((Integer) arg), id);
    }
    assertThat(bodies(stored(4))).isEqualTo(numbered("q", 4));
  }

  @ParameterizedTest
  @ResourceLock(Resources.SYSTEM_PROPERTIES)
  @EnumSource(CompressionType.class)
  void compression(CompressionType type) throws Exception {
    createTopic(1);
    // 4.9 has no working setter. A producer that another test makes meanwhile takes no harm.
    System.setProperty("rocketmq.message.compressType", type.name());
    DefaultMQProducer producer = newProducer();
    System.clearProperty("rocketmq.message.compressType");
    producer.start();
    String text = "compress me ".repeat(10_000);
    producer.send(message(text));

    MessageExt stored = stored(1).get(0);
    assertThat(body(stored)).isEqualTo(text);
    assertThat(stored.getStoreSize()).isLessThan(text.length() / 10);
    assertThat(stored.getSysFlag() >> 8 & 7).isEqualTo(type.getValue());
  }

  @Test
  void bodyOfFourMebibytesIsTheLargest() throws Exception {
    createTopic(1);
    producer().setCompressMsgBodyOverHowmuch(Integer.MAX_VALUE);
    producer().setMaxMessageSize(8 << 20);
    byte[] body = new byte[4 << 20];
    new Random(1).nextBytes(body);
    send(new Message(topic, body));

    assertThat(stored(1).get(0).getBody()).isEqualTo(body);
    assertThatExceptionOfType(MQBrokerException.class)
        .isThrownBy(() -> send(new Message(topic, new byte[body.length + 1])))
        .returns(13, MQBrokerException::getResponseCode);
  }

  @Test
  void binaryHeaders() throws Exception {
    RPCHook binary =
        new RPCHook() {
          @Override
          public void doBeforeRequest(String address, RemotingCommand request) {
            request.setSerializeTypeCurrentRPC(SerializeType.ROCKETMQ);
          }

          @Override
          public void doAfterResponse(
              String address, RemotingCommand request, RemotingCommand reply) {}
        };
    createTopic(1);
    DefaultMQProducer producer = newProducer(new DefaultMQProducer(unique("producer"), binary));
    producer.start();
    producer.send(message("二进制", "标签"));

    assertThat(stored(1))
        .map(ClientTest::body, Message::getTags)
        .containsExactly(tuple("二进制", "标签"));
  }

  @Test
  @SuppressWarnings("deprecation")
  void namespacesKeepTopicsApart() throws Exception {
    createTopic(1);
    createTopic("tenant%" + topic, 1);
    send(message("outside"));
    DefaultMQProducer producer = newProducer();
    producer.setNamespace("tenant");
    producer.start();
    producer.send(message("inside"));
    var consumer = new DefaultMQPushConsumer(group);
    consumer.setNamespace("tenant");

    Inbox.of(newConsumer(consumer)).awaitOnly("inside");
  }
}
