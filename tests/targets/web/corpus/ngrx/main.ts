import { AsyncPipe } from "@angular/common";
import { Component, inject } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import { createAction, createFeature, createReducer, on, props, provideState, provideStore, Store } from "@ngrx/store";

const roomBooked = createAction("[Front desk] Room booked", props<{ guest: string }>());

const hotel = createFeature({
  name: "hotel",
  reducer: createReducer(
    { bookings: [] as { guest: string; room: number }[] },
    on(roomBooked, ({ bookings }, { guest }) => ({ bookings: [...bookings, { guest, room: 101 + bookings.length }] })),
  ),
});

@Component({
  selector: "#app",
  imports: [AsyncPipe],
  template: `
    <input #guest (keydown.enter)="book(guest.value); guest.value = ''" />
    @for (booking of bookings$ | async; track booking.room) {
      <p>Room {{ booking.room }}: {{ booking.guest }}</p>
    }
  `,
})
export class FrontDesk {
  private readonly store = inject(Store);
  readonly bookings$ = this.store.select(hotel.selectBookings);

  book(guest: string) {
    this.store.dispatch(roomBooked({ guest }));
  }
}

bootstrapApplication(FrontDesk, { providers: [provideStore(), provideState(hotel)] });
