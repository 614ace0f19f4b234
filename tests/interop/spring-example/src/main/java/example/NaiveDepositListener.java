package example;

import org.apache.rocketmq.spring.annotation.RocketMQMessageListener;
import org.apache.rocketmq.spring.core.RocketMQListener;
import org.springframework.context.annotation.Profile;
import org.springframework.stereotype.Component;

/** The bug: RocketMQ delivers at least once, and this credits each delivery. */
@Component
@Profile("naive")
@RocketMQMessageListener(topic = "deposits", consumerGroup = "ledger")
public class NaiveDepositListener implements RocketMQListener<Deposit> {
  private final Ledger ledger;

  public NaiveDepositListener(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public void onMessage(Deposit deposit) {
    ledger.credit(deposit);
  }
}
