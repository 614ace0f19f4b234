package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.apache.rocketmq.spring.support.DefaultRocketMQListenerContainer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

/** Redelivery comes first, since it would also repeat the other test's bad deposit. */
@SpringBootTest
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DepositTest {
  private static final Deliveries DELIVERIES = new Deliveries();

  @Autowired RocketMQTemplate rocketMq;
  @Autowired Ledger ledger;

  @BeforeAll
  static void countDeliveries(@Autowired DefaultRocketMQListenerContainer listener) {
    listener.getConsumer().registerConsumeMessageHook(DELIVERIES);
  }

  @Test
  @Order(1)
  void redeliveredDepositIsCreditedOnce() throws Exception {
    SendResult sent = rocketMq.syncSend("deposits", new Deposit("d-1", "savings", 500));
    DELIVERIES.waitFor(1, sent);

    Hotfire.ctl("redeliver");
    DELIVERIES.waitFor(2, sent);

    assertThat(ledger.balance("savings")).as("the balance after a redelivery").isEqualTo(500);
  }

  @Test
  @Order(2)
  void badDepositIsDeadLetteredAfterSixteenRetries() throws Exception {
    SendResult sent = rocketMq.syncSend("deposits", new Deposit("d-2", "savings", -1));
    DELIVERIES.waitFor(1, sent);

    Hotfire.ctl("advance 5h --patience 1m");

    assertThat(DELIVERIES.of(sent)).isEqualTo(17);
    assertThat(Hotfire.messagesIn("%DLQ%ledger")).isEqualTo(1);
  }
}
