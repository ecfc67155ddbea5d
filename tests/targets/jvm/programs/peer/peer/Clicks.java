package peer;

import java.util.Scanner;
import java.util.regex.Pattern;
import org.assertj.swing.core.BasicRobot;
import org.assertj.swing.core.Robot;
import org.assertj.swing.core.matcher.JButtonMatcher;
import org.assertj.swing.core.matcher.JLabelMatcher;
import org.assertj.swing.finder.WindowFinder;
import org.assertj.swing.fixture.FrameFixture;
import org.assertj.swing.fixture.JButtonFixture;
import org.assertj.swing.fixture.JLabelFixture;

/** Runs the Swing test app with AssertJ-Swing inside it. Each line of input clicks Save and checks the status. */
public class Clicks {
    public static void main(String[] arguments) throws Exception {
        Robot robot = BasicRobot.robotWithCurrentAwtHierarchy();
        robot.settings().delayBetweenEvents(Integer.parseInt(arguments[0]));
        var open = Class.forName("office.Office").getDeclaredMethod("open", int.class);
        open.setAccessible(true);
        org.assertj.swing.edt.GuiActionRunner.execute(() -> open.invoke(null, Integer.valueOf(arguments[1])));
        FrameFixture frame = WindowFinder.findFrame(javax.swing.JFrame.class).using(robot);
        JLabelFixture status = frame.label(JLabelMatcher.withText(Pattern.compile("Idle")));
        System.out.println("ready");
        int count = 0;
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            JButtonFixture save = frame.button(JButtonMatcher.withText("Save"));
            save.click();
            status.requireText("Saved " + ++count);
            System.out.println(count);
        }
        System.exit(0);
    }
}
