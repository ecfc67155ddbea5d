import { useMachine } from "@xstate/react";
import { createRoot } from "react-dom/client";
import { assign, createMachine } from "xstate";

const order = assign({ orders: ({ context, event }) => [...context.orders, { dish: event.dish }] });
const kitchen = createMachine({
  context: { orders: [] },
  initial: "open",
  states: { open: { on: { order: { actions: order }, close: "closed" } }, closed: {} },
});

function Kitchen() {
  const [snapshot, send] = useMachine(kitchen);
  return (
    <form action={(form) => send({ type: "order", dish: form.get("dish") })}>
      <input name="dish" />
      {snapshot.context.orders.map(({ dish }, i) => (
        <p key={i}>{dish}</p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(<Kitchen />);
