import { createRoot } from "react-dom/client";
import { create } from "zustand";

const useAuction = create((set) => ({
  lots: [],
  consign: (artwork) => set(({ lots }) => ({ lots: [...lots, { artwork, reserve: 500 }] })),
}));

function Auction() {
  const { lots, consign } = useAuction();
  return (
    <form action={(form) => consign(form.get("artwork"))}>
      <input name="artwork" />
      {lots.map((lot) => (
        <p key={lot.artwork}>{lot.artwork}</p>
      ))}
    </form>
  );
}

export const open = (root) => createRoot(root).render(<Auction />);
