import { configureStore } from "@reduxjs/toolkit";
import { createApi, fetchBaseQuery } from "@reduxjs/toolkit/query/react";
import { createRoot } from "react-dom/client";
import { Provider } from "react-redux";

const api = createApi({
  baseQuery: fetchBaseQuery({ baseUrl: "/api/" }),
  tagTypes: ["Review"],
  endpoints: (build) => ({
    listReviews: build.query({ query: () => "reviews", providesTags: ["Review"] }),
    postReview: build.mutation({
      query: (verdict) => ({ url: "reviews", method: "POST", body: { verdict } }),
      invalidatesTags: ["Review"],
    }),
  }),
});
const store = configureStore({ reducer: { api: api.reducer }, middleware: (usual) => usual().concat(api.middleware) });

function Reviews() {
  const { data = [] } = api.useListReviewsQuery();
  const [postReview] = api.usePostReviewMutation();
  return (
    <form action={(form) => void postReview(form.get("verdict"))}>
      <input name="verdict" />
      {data.map((review) => (
        <p key={review.id}>{review.verdict}</p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(
  <Provider store={store}>
    <Reviews />
  </Provider>,
);
