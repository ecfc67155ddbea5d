import { useState } from "react";
import { createRoot } from "react-dom/client";

function Conversation({ messages, onSend }) {
  return (
    <form action={(form) => onSend(form.get("text"))}>
      <input name="text" />
      {messages.map((message) => (
        <p key={message.text}>{message.text}</p>
      ))}
    </form>
  );
}

function Chat() {
  const [messages, setMessages] = useState([]);
  return <Conversation messages={messages} onSend={(text) => setMessages([...messages, { text, mine: true }])} />;
}

createRoot(document.getElementById("app")).render(<Chat />);
