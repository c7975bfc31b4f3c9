// Takes part in an election with Curator's LeaderLatch, and prints each change. It ends with its input.
//
//   Latch ADDRESS NAME
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.retry.RetryForever;

public final class Latch {
  private static final int SESSION_MS = 6000;

  public static void main(String[] args) throws Exception {
    try (var client = CuratorFrameworkFactory.newClient(args[0], SESSION_MS, SESSION_MS, new RetryForever(100));
        var latch = new LeaderLatch(client, "/app/latch", args[1])) {
      latch.addListener(new LeaderLatchListener() {
        @Override
        public void isLeader() {
          System.out.println("leads");
        }

        @Override
        public void notLeader() {
          System.out.println("follows");
        }
      });
      client.start();
      latch.start();
      System.in.readAllBytes();
    }
  }
}
