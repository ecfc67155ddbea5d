import { atom, useAtomValue, useSetAtom } from "jotai";
import { createRoot } from "react-dom/client";

const gifts = atom([]);
const wish = atom(null, (get, set, present) => set(gifts, [...get(gifts), { present, bought: false }]));

function Wish() {
  const add = useSetAtom(wish);
  return (
    <form action={(form) => add(form.get("present"))}>
      <input name="present" />
    </form>
  );
}

const Gifts = () => useAtomValue(gifts).map((gift, i) => <p key={i}>{gift.present}</p>);

createRoot(document.getElementById("app")).render(
  <>
    <Wish />
    <Gifts />
  </>,
);
