package nsp.screen;

import java.util.Set;

/** A widget, or a part of one such as a row, as something to send input to. It is used on its toolkit's thread. */
public interface Target {
    enum Mouse {
        MOVE,
        PRESS,
        DRAG,
        RELEASE,
        /** Follows a release in the same place. */
        CLICK
    }

    enum Key {
        DOWN,
        TYPE,
        UP
    }

    /** Scrolls to it, and gives a point on the screen where it would be hit. `at` is from its corner, or null. */
    double[] aim(double[] at) throws Blocked;

    /** Whether a press that went to `source` at this point of the screen fell on it. */
    boolean isAt(Object source, double x, double y);

    /** Whether dragging it would begin the desktop's drag and drop, which takes the user's mouse. */
    boolean startsSystemDrag();

    /** The window has the event, and finds the widget under the point as it does for a real mouse. */
    void mouse(Mouse kind, double[] point, String button, int count, Set<String> modifiers);

    void wheel(double[] point, double x, double y);

    /** Gives it the keyboard within the app, without taking the keyboard from another app. */
    void focus(boolean isByClick) throws Blocked;

    void key(Key kind, Chord chord);

    /** Asks its window to close, as the button in the title bar does. */
    void closeWindow();

    /** Gives a field its text or number, or a combo box the option with this Integer index. */
    void fill(Object value) throws Blocked;
}
