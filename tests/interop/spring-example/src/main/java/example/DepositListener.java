package example;

import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

/** The fix: a deposit that arrives again changes nothing. */
@Component
@Profile("!naive")
@RocketMQMessageListener(topic = "deposits", consumerGroup = "ledger")
public class DepositListener implements RocketMQListener<Deposit> {
  private final Ledger ledger;

  public DepositListener(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public void onMessage(Deposit deposit) {
    ledger.creditOnce(deposit);
  }
}
