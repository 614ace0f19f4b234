package hotfire.interop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.rocketmq.client.producer.LocalTransactionState;
import org.apache.rocketmq.client.producer.SendStatus;
import org.apache.rocketmq.client.producer.TransactionMQProducer;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageExt;
import org.apache.rocketmq.common.message.MessageQueue;
import org.junit.jupiter.api.Test;

class FaultTest extends OwnClusterTest {
  @Test
  void clientsCarryOnAfterAKill() throws Exception {
    serve();
    Inbox inbox = Inbox.of(newConsumer());
    send(message("before"));

    ctl("kill broker-a-0");
    expectSendToFail(message("refused"));
    ctl("start broker-a-0");
    keepSending("after");
    inbox.awaitOnly("before", "after");
  }

  @Test
  void syncFlushSurvivesAPowerLoss() throws Exception {
    serve("{config: {flushDiskType: SYNC_FLUSH}}");
    send(numbered("m", 10));

    ctl("power-loss broker-a-0");
    ctl("start broker-a-0");
    Inbox.of(newConsumer()).awaitOnly(numbered("m", 10));
  }

  @Test
  void clientsMoveToTheOtherNameserver() throws Exception {
    serve("{nameservers: 2}");
    ctl("kill namesrv-1");
    keepSending("by the first");

    ctl("start namesrv-1");
    ctl("kill namesrv-0");
    advance("1m");
    String other = unique("topic");
    createTopic(other, 1);
    send(new Message(other, "by the second".getBytes(UTF_8)));
    assertThat(bodies(stored(other, 1))).containsExactly("by the second");
  }

  @Test
  void producerAvoidsADeadGroup() throws Exception {
    serve("{groups: 2}");
    eventually(() -> assertThat(producer().fetchPublishMessageQueues(topic)).hasSize(2));

    ctl("kill broker-a-0");
    numbered("m", 6).forEach(this::keepSending);
    eventually(
        () ->
            assertThat(producer().fetchPublishMessageQueues(topic))
                .map(MessageQueue::getBrokerName)
                .containsExactly("broker-b"));
    eventually(() -> assertThat(bodies(read(topic))).hasSameElementsAs(numbered("m", 6)));
  }

  @Test
  void lostReplyMakesARetryADuplicate() throws Exception {
    serve();
    send(message("first"));
    Message message = message("twice");

    ctl("lose-reply send");
    expectSendToFail(message);
    String id = send(message).getMsgId();
    assertThat(stored(3).subList(1, 3)).map(MessageExt::getMsgId).containsExactly(id, id);
  }

  @Test
  void lostCommitIsMadeGoodByTheCheck() throws Exception {
    serve();
    var listener = new Transactions(body -> LocalTransactionState.COMMIT_MESSAGE);
    TransactionMQProducer producer = listener.start(this);

    ctl("lose-request end-transaction");
    producer.sendMessageInTransaction(message("kept"), LocalTransactionState.COMMIT_MESSAGE);
    announce(producer);
    advance("2m");
    assertThat(bodies(stored(1))).containsExactly("kept");
    assertThat(listener.checked).containsExactly("kept");
  }

  @Test
  void partitionFromTheBrokerTimesOutUntilItHeals() throws Exception {
    serve();
    Inbox inbox = Inbox.of(newConsumer());
    send(message("before"));

    ctl("partition: [[app], [broker-a-0]]");
    expectSendToFail(message("in doubt"));
    ctl("heal all");
    keepSending("after");
    eventually(() -> assertThat(inbox.bodies()).contains("before", "after"));
  }

  @Test
  void partitionFromTheSlaveShowsInTheStatus() throws Exception {
    serve("{replicas: 2, config: {brokerRole: SYNC_MASTER, inSyncReplicas: 2}}");
    keepSending("on both");

    ctl("partition: [[broker-a-0], [broker-a-1]]");
    assertThat(producer().send(message("on one")).getSendStatus())
        .isEqualTo(SendStatus.FLUSH_SLAVE_TIMEOUT);
    ctl("heal all");
    keepSending("on both again");
    Inbox.of(newConsumer()).awaitOnly("on both", "on one", "on both again");
  }

  @Test
  void fullDiskRefusesSends() throws Exception {
    serve();
    send(message("fits"));

    ctl("{fill-disk: broker-a-0, to: 95%}");
    advance("2m");
    assertThatThrownBy(() -> send(message("refused"))).hasStackTraceContaining("CODE: 14");
  }

  @Test
  void redeliverRepeatsTheSameMessage() throws Exception {
    serve();
    Inbox inbox = Inbox.of(newConsumer());
    String id = send(message("again")).getMsgId();
    inbox.awaitOnly("again");

    ctl("redeliver");
    eventually(() -> assertThat(inbox.deliveries).map(Inbox.Delivery::id).containsExactly(id, id));
  }
}
