package example;

/** The sender chooses the id, so it stays the same however often the message is sent. */
public record Deposit(String id, String account, long cents) {}
