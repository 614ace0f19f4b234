package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import java.time.Duration;
import org.apache.rocketmq.spring.core.RocketMQTemplate;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;

/** Redelivery comes first, since it would also repeat the other test's bad deposit. */
@SpringBootTest
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DepositTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Autowired RocketMQTemplate rocketMq;
  @MockitoSpyBean Ledger ledger;

  @Test
  @Order(1)
  void redeliveredDepositIsCreditedOnce() throws Exception {
    rocketMq.syncSend("deposits", new Deposit("d-1", "savings", 500));
    await().atMost(PATIENCE).until(() -> ledger.balance("savings") > 0);

    Hotfire.ctl("redeliver");

    assertThat(ledger.balance("savings")).as("the balance after a redelivery").isEqualTo(500);
  }

  @Test
  @Order(2)
  void badDepositIsDeadLetteredAfterSixteenRetries() throws Exception {
    var bad = new Deposit("d-2", "savings", -1);
    rocketMq.syncSend("deposits", bad);
    verify(ledger, timeout(PATIENCE.toMillis()).atLeastOnce()).credit(bad);

    Hotfire.ctl("advance 5h");

    verify(ledger, times(17)).credit(bad);
    assertThat(Hotfire.messagesIn("%DLQ%ledger")).isEqualTo(1);
  }
}
