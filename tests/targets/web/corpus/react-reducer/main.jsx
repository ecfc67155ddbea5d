import { useReducer } from "react";
import { createRoot } from "react-dom/client";

function reducer(board, action) {
  if (action.type !== "pinned") return board;
  return { ...board, notes: [...board.notes, { wording: action.wording, colour: board.colour }] };
}

function Board() {
  const [board, dispatch] = useReducer(reducer, { notes: [], colour: "yellow" });
  return (
    <form action={(form) => dispatch({ type: "pinned", wording: form.get("wording") })}>
      <input name="wording" />
      {board.notes.map((note, i) => (
        <p key={i}>{note.wording}</p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(<Board />);
