package example;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.springframework.stereotype.Component;

/** Stands in for a database. */
@Component
public class Ledger {
  private final Map<String, Long> balances = new HashMap<>();
  private final Set<String> credited = new HashSet<>();

  public synchronized long balance(String account) {
    return balances.getOrDefault(account, 0L);
  }

  public synchronized void credit(Deposit deposit) {
    if (deposit.cents() <= 0) {
      throw new IllegalArgumentException("not a deposit: " + deposit);
    }
    balances.merge(deposit.account(), deposit.cents(), Long::sum);
  }

  /** In a database, this is a unique key on the id, written in the credit's own transaction. */
  public synchronized void creditOnce(Deposit deposit) {
    if (!credited.contains(deposit.id())) {
      credit(deposit);
      credited.add(deposit.id());
    }
  }
}
