import { createContext, useContext, useMemo, useReducer } from "react";
import { createRoot } from "react-dom/client";

const Basket = createContext(null);

function reduce(lines, change) {
  if (change.type === "added") return [...lines, { product: change.product, quantity: 1 }];
  return lines.filter((line) => line.product !== change.product);
}

function BasketProvider({ children }) {
  const [lines, dispatch] = useReducer(reduce, []);
  const basket = useMemo(
    () => ({
      lines,
      addProduct: (product) => dispatch({ type: "added", product }),
      removeProduct: (product) => dispatch({ type: "removed", product }),
    }),
    [lines],
  );
  return <Basket value={basket}>{children}</Basket>;
}

function Shop() {
  const { lines, addProduct, removeProduct } = useContext(Basket);
  return (
    <form action={(form) => addProduct(form.get("product"))}>
      <input name="product" />
      {lines.map(({ product, quantity }) => (
        <p key={product} onClick={() => removeProduct(product)}>
          {quantity} × {product}
        </p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(
  <BasketProvider>
    <Shop />
  </BasketProvider>,
);
