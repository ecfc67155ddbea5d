package desk;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.Semaphore;
import javax.swing.JCheckBox;
import javax.swing.JFrame;
import javax.swing.JPanel;
import javax.swing.JPasswordField;
import javax.swing.JTextField;
import javax.swing.SwingUtilities;

/** A Swing app whose model only its window holds. `block` and `unblock` stop and free the event thread. */
public class Desk {
    public static class Form extends JPanel {
        final JTextField customer = new JTextField("Ada");
        final JPasswordField word = new JPasswordField("swordfish");
        final JCheckBox urgent = new JCheckBox("Urgent", true);
        final Tally tally = new Tally();

        Form() {
            add(customer);
            add(word);
            add(urgent);
        }

        public void rename(String name) {
            customer.setText(name);
            ((JFrame) getTopLevelAncestor()).setTitle("Desk: " + name);
        }
    }

    public static class Tally {
        int count;

        /** Says whether it was called on the event thread. */
        public boolean add() {
            count++;
            return SwingUtilities.isEventDispatchThread();
        }
    }

    public static void main(String[] arguments) throws Exception {
        SwingUtilities.invokeAndWait(() -> {
            JFrame frame = new JFrame("Desk");
            frame.add(new Form());
            JTextField search = new JTextField("milk");
            JPasswordField hidden = new JPasswordField("swordfish");
            frame.addPropertyChangeListener("unused", event -> search.setColumns(hidden.getColumns()));
            frame.pack();
            frame.setVisible(true);
        });
        System.out.println("ready");
        Semaphore gate = new Semaphore(0);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            if (line.equals("block")) {
                SwingUtilities.invokeLater(gate::acquireUninterruptibly);
            } else {
                gate.release();
                SwingUtilities.invokeAndWait(() -> { });
            }
            System.out.println("ok");
        }
        System.exit(0);
    }
}
