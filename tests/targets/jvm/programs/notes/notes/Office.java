package notes;

import java.util.List;
import java.util.Scanner;
import java.util.concurrent.CopyOnWriteArrayList;
import javafx.application.Platform;
import javafx.beans.binding.Bindings;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.scene.Node;
import javafx.scene.Scene;
import javafx.scene.control.*;
import javafx.scene.control.cell.TextFieldTableCell;
import javafx.scene.input.KeyCombination;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.VBox;
import javafx.stage.Stage;

/** A JavaFX app with one of each control. It has the same screen as the Swing one. A line of input gets its log. */
public class Office {
    static final List<String> log = new CopyOnWriteArrayList<>();
    static final Notes notes = new Notes();
    static String confirm = "";
    static String committed = "";

    public static class Notes {
        final ObservableList<String> items = FXCollections.observableArrayList();
        final StringProperty summary = new SimpleStringProperty("unbound");

        public void add(String text) {
            items.add(text);
        }
    }

    static void say(String line) {
        log.add(line);
    }

    public static boolean ask() {
        Alert alert = new Alert(Alert.AlertType.CONFIRMATION, "Really?", ButtonType.YES, ButtonType.NO);
        boolean isYes = alert.showAndWait().orElse(null) == ButtonType.YES;
        say("answer " + isYes);
        return isYes;
    }

    public static void askAndBreak() {
        throw new IllegalStateException("broken after " + ask());
    }

    static Button button(String text, Runnable action) {
        Button button = new Button(text);
        button.setOnAction(event -> action.run());
        return button;
    }

    static MenuItem item(String text, String line) {
        MenuItem item = new MenuItem(text);
        item.setOnAction(event -> say(line));
        return item;
    }

    static void open() {
        TextField name = new TextField();
        name.focusedProperty().addListener((property, was, is) -> committed = is ? committed : name.getText());
        name.setOnAction(event -> say("enter " + name.getText()));
        PasswordField word = new PasswordField();
        ComboBox<String> colour = new ComboBox<>(FXCollections.observableArrayList("Red", "Green"));
        colour.setValue("Red");
        Spinner<Integer> count = new Spinner<>(0, 9, 1);
        Slider volume = new Slider(0, 10, 5);
        CheckBox urgent = new CheckBox("Urgent");
        Label status = new Label("Idle");
        Label summary = new Label();
        notes.summary.bind(Bindings.size(notes.items).asString("%d notes"));
        summary.textProperty().bind(notes.summary);
        GridPane form = new GridPane();
        List<String> labels = List.of("Name", "Word", "Colour", "Count", "Volume");
        List<Node> fields = List.of(name, word, colour, count, volume);
        for (int i = 0; i < labels.size(); i++) {
            form.addRow(i, new Label(labels.get(i) + ":"), fields.get(i));
        }
        Button off = new Button("Off");
        off.setDisable(true);
        form.addRow(5, urgent, status, summary);
        form.addRow(6, button("Save", () -> {
            confirm = word.getText();
            say("save " + committed + " " + colour.getValue() + " " + count.getValue() + " " + (int) volume.getValue() + " " + urgent.isSelected());
            status.setText("Saved " + log.size());
        }), button("Ask", Office::ask), button("Break", () -> {
            throw new IllegalStateException("broken");
        }), button("Slow", () -> new Thread(() -> {
            java.util.concurrent.locks.LockSupport.parkNanos(150_000_000);
            Platform.runLater(() -> status.setText("Finished"));
        }).start()), off);

        TableView<String[]> table = new TableView<>();
        for (int i = 0; i < 200; i++) {
            table.getItems().add(new String[] {"Item " + i, "none"});
        }
        for (String title : List.of("Item", "Note")) {
            int index = table.getColumns().size();
            TableColumn<String[], String> column = new TableColumn<>(title);
            column.setCellValueFactory(cell -> new SimpleStringProperty(cell.getValue()[index]));
            if (index == 1) {
                column.setCellFactory(TextFieldTableCell.forTableColumn());
                column.setOnEditCommit(edit -> say("note " + edit.getTablePosition().getRow() + " " + (edit.getRowValue()[1] = edit.getNewValue())));
            }
            table.getColumns().add(column);
        }
        table.setEditable(true);
        table.getSelectionModel().selectedIndexProperty().addListener((property, was, is) -> status.setText("Row " + is));
        ListView<String> fruit = new ListView<>(FXCollections.observableArrayList("Apple", "Pear"));
        fruit.getSelectionModel().selectedItemProperty().addListener((property, was, is) -> status.setText("Fruit " + is));
        TreeItem<String> root = new TreeItem<>("JTree");
        root.setExpanded(true);
        root.getChildren().add(new TreeItem<>("colors"));
        root.getChildren().get(0).getChildren().add(new TreeItem<>("violet"));
        TabPane tabs = new TabPane(new Tab("Stock", table), new Tab("Fruit", fruit), new Tab("Kinds", new TreeView<>(root)));
        tabs.setTabClosingPolicy(TabPane.TabClosingPolicy.UNAVAILABLE);

        MenuItem print = item("Print", "print");
        print.setAccelerator(KeyCombination.valueOf("Ctrl+P"));
        Menu file = new Menu("_File", null, new Menu("Export", null, item("As text", "export")), print);
        Stage stage = new Stage();
        stage.setTitle("Office");
        stage.setScene(new Scene(new VBox(new MenuBar(file), form, tabs), 600, 600));
        stage.show();
        System.out.println("ready");
    }

    public static void main(String[] arguments) {
        Platform.startup(Office::open);
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            System.out.println(String.join("; ", log));
            log.clear();
        }
        System.exit(0);
    }
}
