import java.lang.reflect.Field;
import java.net.InetAddress;
import java.util.Arrays;

/**
 * Runs a main class with the wildcard address replaced by loopback. Apache's replication port has
 * no setting for its address, and would otherwise offer the log to the whole network.
 */
public final class Launcher {
  private Launcher() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    Field implField = InetAddress.class.getDeclaredField("impl");
    implField.setAccessible(true);
    Object impl = implField.get(null);
    Field wildcard = impl.getClass().getDeclaredField("anyLocalAddress");
    wildcard.setAccessible(true);
    wildcard.set(impl, InetAddress.getLoopbackAddress());

    Object rest = Arrays.copyOfRange(args, 1, args.length);
    Class.forName(args[0]).getMethod("main", String[].class).invoke(null, rest);
  }
}
