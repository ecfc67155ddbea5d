import { configureStore, createSlice, nanoid } from "@reduxjs/toolkit";
import { createRoot } from "react-dom/client";
import { Provider, useDispatch, useSelector } from "react-redux";

const playlist = createSlice({
  name: "playlist",
  initialState: { tracks: [] },
  reducers: {
    trackQueued(state, { payload }) {
      state.tracks.push({ id: nanoid(), title: payload, plays: 0 });
    },
  },
});

const player = createSlice({
  name: "player",
  initialState: { volume: 7, muted: false },
  reducers: {
    muteToggled(state) {
      state.muted = !state.muted;
    },
  },
});

function Jukebox() {
  const tracks = useSelector((state) => state.playlist.tracks);
  const muted = useSelector((state) => state.player.muted);
  const dispatch = useDispatch();
  return (
    <form action={(form) => dispatch(playlist.actions.trackQueued(form.get("title")))}>
      <input name="title" />
      <p onClick={() => dispatch(player.actions.muteToggled())}>{muted ? "Muted" : "Playing"}</p>
      {tracks.map((track) => (
        <p key={track.id}>{track.title}</p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(
  <Provider store={configureStore({ reducer: { playlist: playlist.reducer, player: player.reducer } })}>
    <Jukebox />
  </Provider>,
);
