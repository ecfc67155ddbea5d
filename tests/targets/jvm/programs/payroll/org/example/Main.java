package org.example;

/** Has the same main class as the till, and nothing else in common. */
public class Main {
  public static int wages = 5000;

  public static void main(String[] arguments) throws Exception {
    System.out.println("ready");
    System.in.readAllBytes();
  }
}
