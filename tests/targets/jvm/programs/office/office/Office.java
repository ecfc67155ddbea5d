package office;

import java.awt.BorderLayout;
import java.awt.GridLayout;
import java.awt.event.ActionListener;
import java.awt.event.FocusAdapter;
import java.awt.event.FocusEvent;
import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.swing.*;
import javax.swing.table.DefaultTableModel;

/** A Swing app with one of each control. It has the same screen as the JavaFX one. A line of input gets its log. */
public class Office {
    static final List<String> log = new CopyOnWriteArrayList<>();
    static JFrame frame;
    static String confirm = "";

    static void say(String line) {
        log.add(line);
    }

    public static boolean ask() {
        boolean isYes = JOptionPane.showConfirmDialog(frame, "Really?", "Question", JOptionPane.YES_NO_OPTION) == 0;
        say("answer " + isYes);
        return isYes;
    }

    public static void askAndBreak() {
        throw new IllegalStateException("broken after " + ask());
    }

    static <T extends AbstractButton> T on(T button, ActionListener action) {
        button.addActionListener(action);
        return button;
    }

    static void open(int rows) {
        JTextField name = new JTextField(12);
        name.addFocusListener(new FocusAdapter() {
            @Override
            public void focusLost(FocusEvent event) {
                frame.setName(name.getText());
            }
        });
        name.addActionListener(event -> say("enter " + name.getText()));
        JPasswordField word = new JPasswordField();
        JComboBox<String> colour = new JComboBox<>(new String[] {"Red", "Green"});
        JSpinner count = new JSpinner(new SpinnerNumberModel(1, 0, 9, 1));
        JSlider volume = new JSlider(0, 10, 5);
        JCheckBox urgent = new JCheckBox("Urgent");
        JLabel status = new JLabel("Idle");
        JPanel form = new JPanel(new GridLayout(0, 2));
        Consumer<List<Object>> row = pair -> {
            form.add(new JLabel(pair.get(0) + ":"));
            form.add((JComponent) pair.get(1));
        };
        List.<List<Object>>of(List.of("Name", name), List.of("Word", word), List.of("Colour", colour), List.of("Count", count), List.of("Volume", volume)).forEach(row);
        form.add(urgent);
        form.add(status);
        form.add(on(new JButton("Save"), event -> {
            confirm = new String(word.getPassword());
            say("save " + frame.getName() + " " + colour.getSelectedItem() + " " + count.getValue() + " " + volume.getValue() + " " + urgent.isSelected());
            status.setText("Saved " + log.size());
        }));
        JFormattedTextField weight = new JFormattedTextField(java.text.NumberFormat.getIntegerInstance());
        weight.getAccessibleContext().setAccessibleName("Weight");
        form.add(weight);
        form.add(on(new JButton("Ask"), event -> ask()));
        form.add(on(new JButton("Break"), event -> {
            throw new IllegalStateException("broken");
        }));
        form.add(on(new JButton("Slow"), event -> new Thread(() -> {
            java.util.concurrent.locks.LockSupport.parkNanos(150_000_000);
            SwingUtilities.invokeLater(() -> status.setText("Finished"));
        }).start()));
        JButton off = new JButton("Off");
        off.setEnabled(false);
        form.add(off);

        DefaultTableModel stock = new DefaultTableModel(new Object[] {"Item", "Note"}, 0) {
            @Override
            public boolean isCellEditable(int row, int column) {
                return column == 1;
            }
        };
        for (int i = 0; i < rows; i++) {
            stock.addRow(new Object[] {"Item " + i, "none"});
        }
        stock.addTableModelListener(event -> say("note " + event.getFirstRow() + " " + stock.getValueAt(event.getFirstRow(), 1)));
        JTable table = new JTable(stock);
        table.getSelectionModel().addListSelectionListener(event -> status.setText("Row " + table.getSelectedRow()));
        JList<String> fruit = new JList<>(new String[] {"Apple", "Pear"});
        fruit.addListSelectionListener(event -> status.setText("Fruit " + fruit.getSelectedValue()));
        JTabbedPane tabs = new JTabbedPane();
        tabs.add("Stock", new JScrollPane(table));
        tabs.add("Fruit", fruit);
        tabs.add("Kinds", new JTree());

        JMenu file = new JMenu("File");
        JMenu export = new JMenu("Export");
        export.add(on(new JMenuItem("As text"), event -> say("export")));
        file.add(export);
        file.add(on(new JMenuItem("Print"), event -> say("print"))).setAccelerator(KeyStroke.getKeyStroke("control P"));
        frame = new JFrame("Office");
        frame.setJMenuBar(new JMenuBar());
        frame.getJMenuBar().add(file);
        frame.add(form, BorderLayout.NORTH);
        frame.add(tabs);
        frame.setSize(600, 600);
        frame.setVisible(true);
    }

    public static void main(String[] arguments) throws Exception {
        SwingUtilities.invokeAndWait(() -> open(arguments.length == 0 ? 200 : Integer.parseInt(arguments[0])));
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            System.out.println(String.join("; ", log));
            log.clear();
        }
        System.exit(0);
    }
}
