import streamlit as st

messages = st.session_state.setdefault("messages", [])
if text := st.chat_input():
    messages.append(text)
for message in messages:
    st.chat_message("user").write(message)
