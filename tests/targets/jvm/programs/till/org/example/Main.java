package org.example;

/** Has the same main class as the payroll, and nothing else in common. */
public class Main {
  public static int takings = 10;

  public static int ring(int amount) {
    return takings += amount;
  }

  public static void main(String[] arguments) throws Exception {
    System.out.println("ready");
    System.in.readAllBytes();
  }
}
